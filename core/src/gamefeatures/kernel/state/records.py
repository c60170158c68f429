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
    own: bool = False
    """Whether its actor was spawned with it."""
    of_template: bool = False
    """Whether the actor's `template` gave it."""
    lasting: bool = False
    """Whether it outlasts travel."""
    live: int | None = None
    by: str = ""
    """The feature that added it, if only one did."""
    assigned: tuple[str, ...] = ()
    """For other processes: the fields in which play's value hid an override."""


class ActorRecord(_Compact):
    """One actor in a captured state. Without an id, it holds only some parts of one."""

    key: str
    id: int = 0
    type: str = ""
    owner: tuple[str, ...] = ()
    """The feature that it leaves with; then the names of its scopes, if not that feature's own."""
    fields: dict[str, Any] = {}
    position: tuple[int | float, ...] | UnsetType | None = UNSET
    components: dict[str, ComponentRecord] = {}
    name: Any = UNSET
    declared: bool = False
    links: Mapping[str, Any] = _NOTHING
    """Its `owner` and its `instigator`."""
    template: str = ""
    """The id of the file that play spawned it from."""
    tags: tuple[str, ...] = ()
    """Those that it was spawned with. For a hash, all that it holds."""
    kept: bool = False
    added: Sequence[Record] = ()
    extensions: Mapping[str, list[Record]] = _NOTHING
    live: int | None = None
    live_owner: tuple[int | None, ...] = ()
    assigned: tuple[str, ...] = ()


class StateData(_Compact):
    """What play has made of a world, or of a piece of one."""

    actors: list[ActorRecord] = []
    gone: dict[str, str] = {}
    """The key of each declared thing that play has ended, with the feature that declares it."""
    timers: list[Record] = []
    attachments: list[Record] = []
    extensions: dict[str, list[Record]] = {}
    loose_ends: list[Record] = []
    """Fields of other actors, as they were when they still mentioned this piece."""
    classes: dict[str, tuple[str, ...]] = {}
    """Each class that it names, with the fields that an actor's or component's had."""
    features: dict[str, tuple[int, tuple[str, ...]]] = {}
    """For other processes: each feature's state version, and the old names that it had left."""
    whole: bool = False
    assigned: list[tuple[int | None, str]] = []
    """The fields in which play's value hid an override."""
    # The rest belongs to the world as a whole, so a piece has none of it.
    ticks: int | None = None
    seed: int | str = 0
    chance: tuple[int, tuple[int, ...], float | None] | None = None
    next_id: int = 0
    order: list[tuple[str, str]] = []
    """The actor and the component of all that ticks."""


@dataclass(frozen=True)
class State:
    """What `capture` returns and `restore` takes. Two are equal if their data is."""

    data: StateData
    """Plain data, which msgspec can store."""
    objects: Objects = field(default_factory=Objects, compare=False, repr=False)
    """The live things that it describes. They let this process keep the very same objects."""
    classes: dict[str, type] = field(default_factory=dict, compare=False, repr=False)
    features: Collection[str] | None = field(default=None, compare=False, repr=False)
    """If given, the only features whose classes it may name."""


def feature_of_class(name: str) -> str:
    return name.partition(":")[0]
