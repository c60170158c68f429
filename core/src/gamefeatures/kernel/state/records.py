"""The shape of a captured state. Saved games store it by these names, so rename none."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from gamefeatures.kernel.state.values import Objects

Record = dict[str, Any]
"""One contribution, such as a timer or an effect. These keys mean the same in all of them:

`key` is its lasting key if it is declared. `owner` is as in ActorRecord. `on` is the key of what
it is on. `needs` names a second feature that it cannot do without.
"""

_NOTHING: Mapping[str, Any] = MappingProxyType({})
"""A default that all records share, since a state may have very many."""


class _Compact(Struct, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """Leaves defaults out, so that a new field changes neither old files nor hashes."""


class ComponentRecord(_Compact):
    """One component in a captured state."""

    fields: dict[str, Any] = {}
    """Its fields that differ from their declared values, or in a whole state all, encoded."""
    own: bool = False
    """Whether its actor was spawned with it."""
    of_template: bool = False
    """Whether the actor's `template` gave it."""
    lasting: bool = False
    """Whether it outlasts travel."""
    live: int | None = None
    """The number by which this process finds the very same component. None in a save."""
    by: str = ""
    """The feature that added it, if only one did."""
    assigned: tuple[str, ...] = ()
    """In a save: the fields that play has set while an override was in force."""


class ActorRecord(_Compact):
    """One actor in a captured state. Without an id, it holds only some parts of one."""

    key: str
    """Who made the actor, such as "map/object 12". One that play spawned has "#" and its id."""
    id: int = 0
    """The actor's `id`."""
    type: str = ""
    """Its class, as `feature:Class`."""
    owner: tuple[str, ...] = ()
    """The feature that it leaves with, and then the names of any narrower scopes that own it."""
    fields: dict[str, Any] = {}
    """Its fields that differ from their declared values, or in a whole state all, encoded."""
    position: tuple[int | float, ...] | UnsetType | None = UNSET
    """Where it is. `UNSET` if it is where it was declared."""
    components: dict[str, ComponentRecord] = {}
    """Its components, by `feature:Class`."""
    name: Any = UNSET
    """Its name, encoded. `UNSET` if that is as declared."""
    declared: bool = False
    """Whether set-up code made it, and so will make it again."""
    links: Mapping[str, Any] = _NOTHING
    """Its `owner` and its `instigator`, encoded, if it has them."""
    template: str = ""
    """The id of the file that play spawned it from."""
    tags: tuple[str, ...] = ()
    """The tags that it was spawned with."""
    kept: bool = False
    """Whether seamless travel takes it along."""
    added: Sequence[Record] = ()
    """A record for each component that `actor.add` gave it."""
    extensions: Mapping[str, list[Record]] = _NOTHING
    """Other parts of its state by name, such as "abilities" for its attributes and effects."""
    live: int | None = None
    """The number by which this process finds the very same actor. None in a save."""
    live_owner: tuple[int | None, ...] = ()
    """The numbers by which this process finds the scopes that own it. Empty in a save."""
    assigned: tuple[str, ...] = ()
    """In a save: the fields that play has set while an override was in force."""


class StateData(_Compact):
    """What play has made of a world, or of a piece of one."""

    actors: list[ActorRecord] = []
    """The actors, oldest first."""
    gone: dict[str, str] = {}
    """The key of each declared thing that play has ended, with the feature that declares it."""
    timers: list[Record] = []
    """A record for each timer, the soonest first."""
    attachments: list[Record] = []
    """A record for each `actor.attach` that holds."""
    extensions: dict[str, list[Record]] = {}
    """Other parts of the world's state by name, such as its players and its levels."""
    loose_ends: list[Record] = []
    """In a piece: fields of actors outside it, as they were when they still referred into it."""
    classes: dict[str, tuple[str, ...]] = {}
    """Each class that the state names. An actor's or component's has the names of its fields."""
    features: dict[str, tuple[int, tuple[str, ...]]] = {}
    """In a save: each feature's `[state] version`, and the old names in its `renames`."""
    whole: bool = False
    """Whether it holds every value, and not only those that differ from their declarations."""
    assigned: list[tuple[int | None, str]] = []
    """The fields that play has set while an override was in force, each with its `live` number."""
    # The rest belongs to the world as a whole, so a piece has none of it.
    ticks: int | None = None
    """The world's `ticks`. None in a piece, such as the parked state of one feature."""
    seed: int | str = 0
    """The seed of the world's random numbers."""
    chance: tuple[int, tuple[int, ...], float | None] | None = None
    """The state of `world.random`, as `getstate` returns it."""
    next_id: int = 0
    """The id that the next new actor gets."""
    order: list[tuple[str, str]] = []
    """The order of ticking. Each entry is an actor's key, and the class of its component or ""."""


@dataclass(frozen=True)
class State:
    """What `capture` returns and `restore` takes. Two are equal if their data is."""

    data: StateData
    """Plain data, which msgspec can store."""
    objects: Objects = field(default_factory=Objects, compare=False, repr=False)
    """The live things that it describes. They let this process keep the very same objects.

    :meta private:
    """
    classes: dict[str, type] = field(default_factory=dict, compare=False, repr=False)
    """:meta private:"""
    features: Collection[str] | None = field(default=None, compare=False, repr=False)
    """If given, the only features whose classes it may name.

    :meta private:
    """


def feature_of_class(name: str) -> str:
    return name.partition(":")[0]
