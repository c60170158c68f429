"""Health, and losing it."""

from dataclasses import dataclass

from gamefeatures import Actor, Component, replicated


@dataclass(frozen=True)
class Damaged:
    """The event sent when an actor loses health."""

    target: Actor
    amount: float
    instigator: Actor | None
    tags: tuple[str, ...]
    """The instigator's tags at that moment, such as that of its weapon."""


@dataclass(frozen=True)
class Eliminated:
    """The event sent when an actor's health reaches zero, just before it is destroyed."""

    target: Actor
    instigator: Actor | None


@dataclass
class Health(Component):
    """What an actor can lose before it is eliminated."""

    maximum: float = replicated(100.0)
    lost: float = replicated(0.0)

    @property
    def points(self) -> float:
        return self.maximum - self.lost

    def damage(self, amount: float, instigator: Actor | None = None) -> None:
        if (amount := min(amount, self.points)) <= 0:
            return
        self.lost += amount
        eliminated, tags = self.points <= 0, tuple(instigator.tags) if instigator else ()
        self.world.emit(Damaged(self.actor, amount, instigator, tags))
        if eliminated:
            self.world.emit(Eliminated(self.actor, instigator))
            self.actor.destroy()
