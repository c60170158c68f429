"""Weapons as data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from gamefeatures import FeatureFile, Refers, Tag
from shooter_core.field_types import Amount, Count

WeaponId = Annotated[str, Refers("weapons")]


@dataclass(frozen=True, kw_only=True)
class Weapon:
    """A file under `weapons/`: one kind of weapon."""

    name: Annotated[str, Meta(min_length=1)]
    """The name that players see."""
    damage: Amount
    """The damage of each pellet."""
    magazine: Count
    """The rounds in a full magazine."""
    reserve: Count
    """The rounds that it comes with, besides a full magazine."""
    interval: Amount
    """Seconds from one shot to the next."""
    reload_seconds: Amount
    """The seconds that a reload takes."""
    range: Amount
    """How far a shot reaches, in units of the world."""
    full_range: Amount | None = None
    """Beyond this, damage falls off evenly, to `far_damage` times as much at `range`."""
    far_damage: Amount = 0.5
    """The share of `damage` that is left at `range`. It needs `full_range`."""
    pellets: Annotated[int, Meta(ge=1, le=100)] = 1
    """How many pellets or projectiles one round fires."""
    fan_degrees: Amount = 0.0
    """The angle over which the pellets are spaced."""
    spread_degrees: Amount = 0.0
    """The angle within which a shot strays by chance."""
    bloom_degrees: Amount = 0.0
    """What sustained fire adds to that, at most. It builds up over a second."""
    projectile: Annotated[str, Refers("actors")] | None = None
    """The template of a Projectile to fire. Without one, a shot hits at once."""
    tags: tuple[Tag, ...] = ()
    """The tags that its carrier has while the weapon is in hand."""
    ability_sets: tuple[Annotated[str, Refers("ability_sets")], ...] = ()
    """The ids of the ability sets that its carrier has while the weapon is in hand."""
    cue: Tag = "Cue.Shot"
    """Played for each pellet. Its `x` and `y` are where that ends, or where a projectile starts."""
    icon: FeatureFile = ""
    """Its picture in the HUD and on the ground."""
    held: FeatureFile = ""
    """The picture of a hero who holds it. Both pictures are a `feature/path`."""

    def damage_at(self, distance: float) -> float:
        """Return what one pellet does at a distance."""
        if self.full_range is None or distance <= self.full_range or self.range <= self.full_range:
            return self.damage
        fallen = min(1.0, (distance - self.full_range) / (self.range - self.full_range))
        return self.damage * (1 + (self.far_damage - 1) * fallen)
