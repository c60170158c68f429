"""The kinds of data file. Any feature may hold files of them."""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from gamefeatures import FeatureFile, Refers, Tag

Amount = Annotated[float, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(ge=0)]
EnemyId = Annotated[str, Refers("enemies")]
TowerId = Annotated[str, Refers("towers")]
StageId = Annotated[str, Refers("stages")]

CHILL_SECONDS = 1.5
PLAIN, CHILLED = (255, 255, 255, 255), (185, 225, 255, 255)
"""The tints of an enemy."""


@dataclass(frozen=True, kw_only=True)
class TowerKind:
    """A file under `towers/`: a tower of the shop, or an upgrade of another."""

    name: str
    description: str = ""
    image: FeatureFile
    cost: Count
    upgrades: TowerId | None = None
    """The tower that can become this one. With none, this one is in the shop."""
    range: Positive
    damage: Amount
    seconds: Positive
    """The time between shots."""
    targets: Annotated[int, Meta(ge=1)] = 1
    splash: Amount = 0
    """The radius around a target in which others are hit too."""
    slow: Annotated[float, Meta(ge=0, le=0.9)] = 0
    """The share of its speed that a hit enemy loses for a while."""
    pierces: bool = False
    """Whether it ignores armour."""
    air: bool = True
    """Whether it reaches flying enemies."""
    shot: FeatureFile = ""
    """The picture, facing right, of what it throws. With none, it hits at once."""
    shot_speed: Positive = 500
    fire_cue: Tag | None = None
    hit_cue: Tag | None = None


@dataclass(frozen=True, kw_only=True)
class EnemyKind:
    """A file under `enemies/`."""

    name: str
    description: str = ""
    images: Annotated[tuple[FeatureFile, ...], Meta(min_length=1)]
    """The frames of its walk, facing right."""
    size: Positive = 40
    health: Positive
    speed: Positive
    armour: Amount = 0
    """It is taken off each hit, down to a fifth of the hit."""
    flies: bool = False
    bounty: Count
    lives: Count = 1
    """What it costs the players if it gets through."""
    brood: tuple[EnemyId, ...] = ()
    """What crawls out when it is defeated."""
    swarm: Count = 0
    """Above 0, it comes in thousands, and only one in this many has the `bounty` and `lives`."""
    spread: Annotated[float, Meta(ge=0, le=127)] = 8
    """How far to each side of its way it may be."""

    def __post_init__(self) -> None:
        if self.swarm and self.brood:
            raise ValueError("an enemy with `swarm` cannot have a `brood`")

    def share_lost(self, damage: float, pierces: bool, toughness: Any) -> Any:
        """Return the share of its health that a hit takes. `toughness` may be an array."""
        damage = damage if pierces else max(damage - self.armour, damage / 5)
        return damage / (self.health * toughness)


@dataclass(frozen=True, kw_only=True)
class Group:
    """Like enemies that come in a row, as part of a wave."""

    wave: Annotated[int, Meta(ge=1)]
    enemy: EnemyId
    count: Annotated[int, Meta(ge=1)] = 1
    gap: Amount = 1
    """The seconds from one to the next."""
    delay: Amount = 0
    held: Count = 0
    """It waits until the players hold this many stages, which makes it a raid."""


@dataclass(frozen=True, kw_only=True)
class Waves:
    """A file under `waves/`. The groups of all files for one stage add up."""

    stage: StageId | None = None
    """With none, it counts for every stage."""
    groups: tuple[Group, ...]


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A file under `stages/`: one map of the campaign."""

    title: str
    map: str
    image: FeatureFile
    number: float
    """It opens once all stages with a lower number are held."""
    gold: Count
    """What the players are given when they first arrive."""
    health: Positive = 1
    growth: Positive = 1
    """Enemies' health is multiplied by `health`, and by this once more for each wave."""
    final: bool = False
    """Whether the campaign ends here, and leaves out the stages with a higher number."""


@dataclass(frozen=True, kw_only=True)
class Difficulty:
    """A file under `difficulties/`."""

    title: str
    number: float = 0
    """Menus list the lowest first."""
    health: Positive
    lives: Annotated[int, Meta(ge=1)]
