"""Health as attributes, and the events of losing and regaining it."""

from dataclasses import dataclass

from gamefeatures import Abilities, Actor, Attribute, AttributeChanged, Component, Scope


@dataclass(frozen=True)
class Damaged:
    """The event sent when an effect takes health from an actor."""

    target: Actor
    amount: float
    instigator: Actor | None
    tags: tuple[str, ...]
    """The instigator's tags at that moment, such as that of its weapon."""


@dataclass(frozen=True)
class Healed:
    """The event sent when an effect gives an actor health."""

    target: Actor
    amount: float
    instigator: Actor | None


@dataclass(frozen=True)
class Eliminated:
    """The event sent when an actor's health reaches zero, just before it is destroyed."""

    target: Actor
    instigator: Actor | None


@dataclass
class Health(Component):
    """Gives its actor the attributes `health` and `max_health`, and eliminates it at zero."""

    maximum: float = 100.0

    def begin_play(self, scope: Scope) -> None:
        abilities = Abilities.of(self.actor)
        abilities.add_attributes(
            scope,
            max_health=Attribute(self.maximum, min=1),
            health=Attribute(self.maximum, min=0, max="max_health"),
        )
        abilities.on_change(scope, "health", self._tell)

    def _tell(self, change: AttributeChanged) -> None:
        cause, gain = change.cause, change.new - change.old
        instigator = cause.source if cause else None
        if cause and gain < 0:
            self.world.emit(Damaged(self.actor, -gain, instigator, cause.source_tags))
        elif cause:
            self.world.emit(Healed(self.actor, gain, instigator))
        abilities = Abilities.of(self.actor)
        # If a listener has changed health again, that change decides, and gets the credit.
        is_latest = self.actor.alive and abilities.value("health") == change.new
        # Damage comes off the base, so a lasting bonus must not keep a spent actor alive.
        if is_latest and min(change.new, abilities.base("health")) <= 0:
            self.world.emit(Eliminated(self.actor, instigator))
            self.actor.destroy()
