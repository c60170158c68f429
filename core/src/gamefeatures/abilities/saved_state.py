"""The part of an actor's captured state that is its attributes and effects."""

from __future__ import annotations

import math

from gamefeatures.abilities.amounts import Cause
from gamefeatures.abilities.effect_stack import Application, EffectStack
from gamefeatures.abilities.system import AbilitySystem
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.capture import Capture, Record
from gamefeatures.kernel.state.restore import Restoration


def capture_abilities(system: AbilitySystem, capture: Capture) -> Record:
    entries = sorted(system.attributes.entries.items())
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
            "started": active.started,
            "periods": active.periods,
        }
        for application, active in _stacks_by_application(system).items()
    ]
    return {key: each for key, each in (("bases", bases), ("effects", effects)) if each}


def restore_abilities(system: AbilitySystem, data: Record, restoration: Restoration) -> None:
    world, before = system.actor.world, _stacks_by_application(system)
    serials = world.kernel.extension(AbilityClock).serials

    def revive(record: Record, scope: Scope) -> Application:
        source, given = restoration.decode(record["source"]), restoration.decode(record["given"])
        cause, effect = Cause(system, source, record["level"], given), record["effect"]
        effect = effect if isinstance(effect, str) else restoration.decode(effect)
        new, amounts = EffectStack(system, effect, source), restoration.decode(record["amounts"])
        application = Application(scope, cause, next(serials), amounts)
        if len(amounts) != len(new.effect.modifiers):  # Its file has been edited.
            application = Application.of(new.effect, scope, cause, application.serial)
        system.effects.stack_for(new).add(application, math.inf, record["started"], restoring=True)
        return application

    pairs = restoration.reconcile(
        data.get("effects", []),
        before,
        remove=lambda each: each.step.end() if each.step else None,
        revive=revive,
        stands_for=lambda each, record: before[each].id == record["effect"],
    )
    present, in_order = _stacks_by_application(system), list(before) == [each for each, _ in pairs]
    for application, record in pairs:
        if active := present.get(application):
            application.expires = record["expires"]
            application.serial = application.serial if in_order else next(serials)
            active.started, active.periods = record["started"], record["periods"]
    for active in dict.fromkeys(present.values()):
        active.applications.sort(key=lambda each: each.serial)
        active.set_alarm()
        if not in_order:
            active.put_terms()
    bases = data.get("bases", {})
    for key, entry in system.attributes.entries.items():
        entry.base = float(bases.get(key, entry.spec.base))
    # A restored value is no change in play, so listeners do not hear of it.
    system.attributes.refresh(quietly=True)


def _stacks_by_application(system: AbilitySystem) -> dict[Application, EffectStack]:
    pairs = ((each, active) for active in system.effects.active for each in active.applications)
    return dict(sorted(pairs, key=lambda pair: pair[0].serial))
