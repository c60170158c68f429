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
    """The name that players see."""
    description: str = ""
    """The text that the shop shows with its name."""
    image: FeatureFile
    """Its picture, as `feature/path`."""
    cost: Count
    """The gold that it costs to build, or to upgrade to."""
    upgrades: TowerId | None = None
    """The id of the tower that can become this one. Without it, this one is in the shop."""
    range: Positive
    """How far it reaches, in units of the world."""
    damage: Amount
    """The health that one hit takes, before armour."""
    seconds: Positive
    """The seconds from one shot to the next."""
    targets: Annotated[int, Meta(ge=1)] = 1
    """How many enemies it shoots at each time."""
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
    """How fast its `shot` flies, in units a second."""
    fire_cue: Tag | None = None
    """A cue to play at the tower when it fires, with its range as the amount `radius`."""
    hit_cue: Tag | None = None
    """A cue to play where a shot lands, with its splash as the amount `radius`."""


@dataclass(frozen=True, kw_only=True)
class EnemyKind:
    """A file under `enemies/`: one kind of enemy."""

    name: str
    """The name that players see."""
    description: str = ""
    """The text that the preview of a wave shows with its name."""
    images: Annotated[tuple[FeatureFile, ...], Meta(min_length=1)]
    """The frames of its walk, facing right."""
    size: Positive = 40
    """The width and height of its picture, in units of the world."""
    health: Positive
    """Its full health, before the difficulty, the stage and the wave multiply it."""
    speed: Positive
    """How fast it moves, in units a second."""
    armour: Amount = 0
    """What is taken off the damage of each hit. At least a fifth of the damage remains."""
    flies: bool = False
    """Whether it flies straight to its route's end, where only towers with `air` reach it."""
    bounty: Count
    """The gold that the players get for defeating it."""
    lives: Count = 1
    """The lives that the players lose if it gets through."""
    brood: tuple[EnemyId, ...] = ()
    """The ids of the enemies that come out when it is defeated."""
    swarm: Count = 0
    """Above 0, it comes in thousands, and only one in this many has the `bounty` and `lives`."""
    spread: Annotated[float, Meta(ge=0, le=127)] = 8
    """How far to each side of its way it may be."""

    def __post_init__(self) -> None:
        if self.swarm and self.brood:
            raise ValueError("an enemy with `swarm` cannot have a `brood`")

    def share_lost(self, damage: float, pierces: bool, toughness: Any) -> Any:
        """Return the share of its health that a hit takes. `toughness` may be an array.

        :meta private:
        """
        damage = damage if pierces else max(damage - self.armour, damage / 5)
        return damage / (self.health * toughness)


@dataclass(frozen=True, kw_only=True)
class Group:
    """Enemies of one kind that come one after another, as part of a wave."""

    wave: Annotated[int, Meta(ge=1)]
    """The number of the wave that it is part of, counted from 1."""
    enemy: EnemyId
    """The id of a file under `enemies/`."""
    count: Annotated[int, Meta(ge=1)] = 1
    """How many enemies come."""
    gap: Amount = 1
    """The seconds from one to the next."""
    delay: Amount = 0
    """The seconds from the start of the wave to the first of them."""
    held: Count = 0
    """It waits until the players hold this many stages, which makes it a raid."""


@dataclass(frozen=True, kw_only=True)
class Waves:
    """A file under `waves/`. The groups of all files for one stage add up."""

    stage: StageId | None = None
    """The id of the stage that is attacked. Without it, the groups attack every stage."""
    groups: tuple[Group, ...]
    """The groups of enemies, each of which names its wave."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A file under `stages/`: one map of the campaign."""

    title: str
    """The name that players see."""
    map: str
    """The URL of its map."""
    image: FeatureFile
    """Its picture in the list of stages, as `feature/path`."""
    number: float
    """Its place in the campaign. It opens once all stages with a lower number are held."""
    gold: Count
    """The gold that the players are given when they first arrive."""
    health: Positive = 1
    """What the health of all its enemies is multiplied by."""
    growth: Positive = 1
    """What enemies' health is multiplied by again for each wave after the first."""
    final: bool = False
    """Whether the campaign ends here, and leaves out the stages with a higher number."""


@dataclass(frozen=True, kw_only=True)
class Difficulty:
    """A file under `difficulties/`: one choice for the setting `outpost.difficulty`."""

    title: str
    """The name that players see."""
    number: float = 0
    """Its place in menus, which list the lowest first."""
    health: Positive
    """What the health of all enemies is multiplied by."""
    lives: Annotated[int, Meta(ge=1)]
    """The lives that the players have in each battle."""
