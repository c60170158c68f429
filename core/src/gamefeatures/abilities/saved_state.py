"""The part of an actor's captured state that is its attributes and effects."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gamefeatures.abilities.active_effects import ActiveEffect, Application
from gamefeatures.abilities.amounts import Cause
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.capture import Capture, Record
from gamefeatures.kernel.state.restore import Restoration

if TYPE_CHECKING:
    from gamefeatures.abilities.system import Abilities


def capture_abilities(system: Abilities, capture: Capture) -> Record:
    entries = sorted(system._attributes.entries.items())
    bases = {key: e.base for key, e in entries if capture.whole or e.base != e.spec.base}
    effects = [
        capture.contribution(application)
        | {
            "effect": active.id or capture.encode(active.effect),
            "source": capture.encode(application.cause.source),
            "level": application.cause.level,
            "given": capture.encode(dict(application.cause.amounts)),
            "amounts": capture.encode(application.amounts),
            "expires": application.expires,
            "started": active._started,
            "periods": active._periods,
        }
        for application, active in _applications(system).items()
    ]
    return {key: each for key, each in (("bases", bases), ("effects", effects)) if each}


def restore_abilities(system: Abilities, data: Record, restoration: Restoration) -> None:
    world, before = system.actor.world, _applications(system)
    serials = world.kernel.extension(AbilityClock).serials

    def effect_of(record: Record) -> tuple[Effect, str | None]:
        if isinstance(named := record["effect"], str):
            return world.data(named, Effect), named
        return restoration.decode(named), None

    def revive(record: Record, scope: Scope) -> Application:
        source, given = restoration.decode(record["source"]), restoration.decode(record["given"])
        cause = Cause(lambda: system._front.actor, source, record["level"], given)
        new, amounts = (
            ActiveEffect(system, *effect_of(record)),
            restoration.decode(record["amounts"]),
        )
        application = Application(scope, cause, next(serials), amounts)
        if len(amounts) != len(new.effect.modifiers):  # Its file has been edited.
            application = Application.of(new.effect, scope, cause, application.serial)
        new._source_id = source.id if source and new.effect.stacking == "source" else None
        system._effects._stack_for(new)._add(application, math.inf, record["started"], again=True)
        return application

    pairs = restoration.reconcile(
        data.get("effects", []),
        before,
        remove=lambda each: each.step.end() if each.step else None,
        revive=revive,
        stands_for=lambda each, record: before[each].id == record["effect"],
    )
    present, in_order = _applications(system), list(before) == [each for each, _ in pairs]
    for application, record in pairs:
        if active := present.get(application):
            application.expires = record["expires"]
            application.serial = application.serial if in_order else next(serials)
            active._started, active._periods = record["started"], record["periods"]
    for active in dict.fromkeys(present.values()):
        active._applications.sort(key=lambda each: each.serial)
        active._set_alarm()
        if not in_order:
            active._put_terms()
    bases = data.get("bases", {})
    for key, entry in system._attributes.entries.items():
        entry.base = float(bases.get(key, entry.spec.base))
    # Nothing has happened to it, so nobody is told.
    system._attributes.refresh(quietly=True)


def _applications(system: Abilities) -> dict[Application, ActiveEffect]:
    pairs = ((each, active) for active in system._effects.active for each in active._applications)
    return dict(sorted(pairs, key=lambda pair: pair[0].serial))
