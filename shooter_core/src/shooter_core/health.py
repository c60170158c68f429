"""Health as attributes, and the events of losing and regaining it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from gamefeatures import (
    Abilities,
    Actor,
    Attribute,
    AttributeChanged,
    Cause,
    Component,
    DataError,
    Scope,
)
from shooter_core.match import Match
from shooter_core.teams import are_allies


@dataclass(frozen=True)
class Damaged:
    """The event sent when an effect takes health from an actor."""

    target: Actor
    """The actor that lost health."""
    amount: float
    """How much health it lost."""
    instigator: Actor | None
    """Who did it, if still alive. `player_of(source)` also finds one who is not."""
    tags: tuple[str, ...]
    """The source's tags at that moment, such as that of its weapon."""
    source: Actor | None
    """What did it: the instigator itself, or something that it threw or fired."""


@dataclass(frozen=True)
class Healed:
    """The event sent when an effect gives an actor health."""

    target: Actor
    """The actor that gained health."""
    amount: float
    """How much health it gained."""
    instigator: Actor | None
    """Who healed it, or None if nobody did or that actor is gone."""


@dataclass(frozen=True)
class Eliminated:
    """The event sent when an actor's health reaches zero, just before it is destroyed."""

    target: Actor
    """The actor that was eliminated. It is still alive during the event."""
    instigator: Actor | None
    """Who did it, if still alive. `player_of(source)` also finds one who is not."""
    source: Actor | None
    """What did it: the instigator itself, or something that it threw or fired."""


def harm(cause: Cause) -> float:
    """What the effect `shooter_core/damage` adds to health."""
    if "damage" not in cause.amounts:
        raise DataError('This effect needs amounts={"damage": ...}.')
    harmless = are_allies(cause.source, cause.target) or not Match.of(cause.target.world).live
    return 0.0 if harmless else -cause.amounts["damage"]


def hurt(scope: Scope, target: Actor, damage: float, source: Actor | None = None) -> None:
    """Do damage to an actor, if it has Health and the rules let `source` harm it."""
    _apply(scope, "shooter_core/damage", target, source, "damage", damage)


def heal(scope: Scope, target: Actor, healing: float, source: Actor | None = None) -> None:
    """Give an actor health, if it has Health."""
    _apply(scope, "shooter_core/heal", target, source, "healing", healing)


def _apply(
    scope: Scope, effect: str, target: Actor, source: Actor | None, name: str, amount: float
) -> None:
    # Healing below zero would be harm that neither allies nor protection stop.
    if not amount >= 0:
        raise DataError(f"`{name}` must be 0 or more, not {amount}.")
    if target.world.authority and target.alive and Health in target:
        Abilities.of(target).apply(scope, effect, source=source, amounts={name: amount})


@dataclass
class Health(Component):
    """The component that gives the attributes `health` and `max_health`, and eliminates at 0."""

    maximum: Annotated[float, Meta(ge=1, le=1e9)] = 100.0
    """The value at which both attributes start."""

    @property
    def fraction(self) -> float:
        """How much is left, from 0 to 1."""
        abilities = Abilities.of(self.actor)
        return abilities.value("health", 0.0) / abilities.value("max_health", 1.0)

    def begin_play(self, scope: Scope) -> None:
        abilities = Abilities.of(self.actor)
        abilities.add_attributes(
            scope,
            max_health=Attribute(self.maximum, min=1),
            health=Attribute(self.maximum, min=0, max="max_health"),
        )
        abilities.on_change(scope, "health", self._tell)

    def _tell(self, change: AttributeChanged) -> None:
        actor, world, cause, gain = self.actor, self.world, change.cause, change.new - change.old
        source = cause.source if cause else None
        # What a player let fly is that player's, and is never its own instigator.
        thrown = source is not None and source.owner is not None and Health not in source
        instigator = source.instigator if source and (thrown or source.instigator) else source
        if cause and gain < 0:
            world.cue("Cue.Damage", actor, source, damage=-gain)
            world.emit(Damaged(actor, -gain, instigator, cause.source_tags, source))
        elif cause:
            world.cue("Cue.Heal", actor, source, healing=gain)
            world.emit(Healed(actor, gain, instigator))
        abilities = Abilities.of(actor)
        # If a listener has changed health again, that change decides, and gets the credit.
        is_latest = actor.alive and abilities.value("health") == change.new
        # Damage comes off the base, so a lasting bonus must not keep a spent actor alive.
        if is_latest and min(change.new, abilities.base("health")) <= 0:
            world.cue("Cue.Eliminated", actor, source)
            world.emit(Eliminated(actor, instigator, source))
            actor.destroy()
