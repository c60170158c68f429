"""The part of an actor's captured state that is its attributes and effects."""

from __future__ import annotations

import math

from gamefeatures.abilities.amounts import Cause
from gamefeatures.abilities.applications import Application
from gamefeatures.abilities.attribute_store import saved_bases
from gamefeatures.abilities.effect_stack import EffectStack
from gamefeatures.abilities.system import AbilitySystem
from gamefeatures.abilities.waits import AbilityClock
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.records import Record
from gamefeatures.kernel.state.restore import Restoration


def capture_abilities(system: AbilitySystem, capture: Capture) -> list[Record]:
    def owner(holders: list[Scope]) -> tuple[str, ...]:
        is_sole = len({each.feature for each in holders}) == 1
        return capture.owner(holders[0].feature.scope if is_sole else kernel.root)[0]

    kernel = system.actor.world.kernel
    now = kernel.clock.now
    bases = [
        {"attribute": key, "base": entry.base, "owner": owner(entry.holders)}
        for key, entry in sorted(system.attributes.entries.items())
        if capture.whole or entry.base != entry.spec.base
    ]
    return bases + [
        capture.contribution(application)
        | {
            "effect": active.id or capture.encode(active.effect),
            "needs": active.id and active.id.partition("/")[0],
            "source": capture.encode(application.cause.source),
            "level": application.cause.level,
            "given": capture.encode(dict(application.cause.amounts)),
            "amounts": capture.encode(application.amounts),
            "left": application.expires - now,
            "age": now - active.started,
            "periods": active.periods,
        }
        for application, active in _stacks_by_application(system).items()
    ]


def restore_abilities(system: AbilitySystem, data: list[Record], restoration: Restoration) -> None:
    world, before = system.actor.world, _stacks_by_application(system)
    serials, clock = world.kernel.extension(AbilityClock).serials, world.kernel.clock
    now = clock.now

    def revive(record: Record, scope: Scope) -> Application | None:
        source, given = restoration.decode(record["source"]), restoration.decode(record["given"])
        cause, effect = Cause(system, source, record["level"], given), record["effect"]
        effect = effect if isinstance(effect, str) else restoration.decode(effect)
        try:
            new = EffectStack(system, effect, source)
        except DataError:  # Its file is gone.
            return None
        amounts = restoration.decode(record["amounts"])
        application = Application(scope, cause, next(serials), amounts)
        if len(amounts) != len(new.effect.modifiers):  # Its file has been edited.
            application = Application.of(new.effect, scope, cause, application.serial)
        started = now - record["age"]
        system.effects.stack_for(new).add(application, math.inf, started, restoring=True)
        return application

    pairs = restoration.reconcile(
        [each for each in data if "effect" in each],
        before,
        remove=lambda each: each.step.end() if each.step else None,
        revive=revive,
        stands_for=lambda each, record: before[each].id == record["effect"],
    )
    present, in_order = _stacks_by_application(system), list(before) == [each for each, _ in pairs]
    for application, record in pairs:
        if active := present.get(application):
            application.expires = now + record["left"]
            active.started, active.periods = now - record["age"], record["periods"]
            if period := active.effect.period:
                # Its file may have another period by now. What is past is neither owed nor paid.
                done, length = record["periods"], clock.span(period)
                is_in_step = done * length <= record["age"] <= (done + 1) * (length + clock.rate)
                active.periods = done if is_in_step else int(record["age"] // max(length, 1))
    renumbered = {} if in_order else {each: next(serials) for each, _ in pairs if each in present}
    for active in dict.fromkeys(present.values()):
        active.set_alarm()
        if renumbered:
            active.renumber(renumbered)
    bases = saved_bases(data)
    for key, entry in system.attributes.entries.items():
        entry.base = float(bases.get(key, entry.spec.base))
    # A restored value is no change in play, so listeners do not hear of it.
    system.attributes.refresh(quietly=True)


def _stacks_by_application(system: AbilitySystem) -> dict[Application, EffectStack]:
    pairs = ((each, active) for active in system.effects.active for each in active.applications)
    return dict(sorted(pairs, key=lambda pair: pair[0].serial))
