"""Checks a state that has been read, so that even a piece which comes back much later is sound."""

from collections.abc import Iterable, Sequence
from itertools import chain
from random import Random
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from gamefeatures import LevelData
from gamefeatures.state import StateData, rewritten

DEEPEST = 100
"""How far values may nest. In the file, a level takes up to three."""

_Owner = Annotated[tuple[str, ...], Meta(min_length=1)]
_Count = Annotated[int, Meta(ge=0, le=2**53)]
_Time = Annotated[float, Meta(ge=0)]
_Reference = Annotated[list[Any], Meta(min_length=3)] | None
_ATOMS = frozenset((type(None), bool, int, float, str, bytes))
_SHORTEST_INTERVAL = 1e-4


class _Owned(Struct, kw_only=True, forbid_unknown_fields=True):
    owner: _Owner
    needs: str | None = None


class _Added(_Owned):
    key: str | None
    type: str


class _Timer(_Owned, kw_only=True):
    key: str | None
    on: str | None
    type: str = ""
    method: str
    repeats: bool
    seconds: _Time
    age: _Time | None
    periods: _Count

    def __post_init__(self) -> None:
        if self.repeats and (self.seconds < _SHORTEST_INTERVAL or self.age is None):
            raise ValueError("a timer repeats without end")


class _Attachment(_Owned):
    key: str | None
    on: str
    parent: str
    offset: tuple[Literal["tuple"], list[Any]]


class _LooseEnd(_Owned):
    on: str
    type: str
    field: str
    value: Any
    actors: list[str]


class _Attribute(_Owned):
    attribute: str
    base: Annotated[float, Meta(gt=-1e300, lt=1e300)]


class _Effect(_Owned):
    key: str | None
    effect: Any
    source: _Reference
    level: float
    given: tuple[Literal["dict"], list[Any], None]
    amounts: tuple[Literal["list"], list[Any]]
    left: float
    age: Annotated[float, Meta(ge=0, lt=1e30)]
    periods: _Count


class _Player(_Owned):
    key: str | None
    on: str
    name: str
    identity: str
    bot: bool
    local: bool
    pawn: _Reference


class _Level(_Owned):
    level: str
    on: str
    live: tuple[()]
    shown_by: list[_Owner]


class _Listing(_Owned):
    on: str
    listed: str

    def __post_init__(self) -> None:
        msgspec.json.decode(self.listed, type=LevelData)


_OF_WORLD: dict[str, type[_Owned]] = {
    "gamefeatures:players": _Player,
    "gamefeatures:levels": _Level,
}
_ACTORS = ("actor", "destroyed")
_ABILITIES = "gamefeatures:abilities"


def check_state(state: StateData) -> None:
    if state.whole or state.assigned or not 0 <= (state.ticks or 0) + state.next_id <= 2**53:
        raise ValueError("a world's counts are wrong")
    if state.chance is not None:
        try:
            Random().setstate(state.chance)
        except (OverflowError, TypeError, ValueError):
            raise ValueError("its random numbers are wrong") from None
    _check(state.timers, _Timer)
    _check(state.attachments, _Attachment)
    _check(state.loose_ends, _LooseEnd)
    for name, records in state.extensions.items():
        for each in records:
            is_listing = _OF_WORLD.get(name) is _Level and "listed" in each
            _check([each], _Listing if is_listing else _OF_WORLD.get(name))
    ids = [each.id for each in state.actors if each.id]
    if len(set(ids)) < len(ids) or min(ids, default=0) < 0 or max(ids, default=0) > 2**53:
        raise ValueError("its actors' ids are wrong")
    fields = [each.fields for each in state.actors]
    fields += [each.fields for actor in state.actors for each in actor.components.values()]
    values = [*chain.from_iterable(map(dict.values, fields))]
    _check_values(() if _ATOMS.issuperset(map(type, values)) else values)
    for actor in state.actors:
        if actor.id and not actor.owner:
            raise ValueError(f"the actor {actor.key} has no owner")
        if actor.links or actor.added or actor.extensions or actor.name:
            _check_values([actor.name or "", *actor.links.values()])
            _check(actor.added, _Added)
            for name, records in actor.extensions.items():
                for each in records:
                    shape = _Attribute if "attribute" in each else _Effect
                    _check([each], shape if name == _ABILITIES else None)


def _check(records: Sequence[dict[str, Any]], shape: type[_Owned] | None) -> None:
    if shape is None:
        raise ValueError("it has state of an unknown kind")
    for record in records:
        msgspec.convert(record, shape)
        if any(record.get(key) and record[key][0] not in _ACTORS for key in ("source", "pawn")):
            raise ValueError("a reference is to no actor")
        _check_values(
            v for k, v in record.items() if k not in ("owner", "actors", "live", "shown_by")
        )


def _check_values(values: Iterable[Any]) -> None:
    values = level = [each for each in values if type(each) not in _ATOMS]
    for _ in range(3 * DEEPEST + 5):
        if any(type(each) is not list for each in level):
            raise ValueError("a value is of an unknown kind")
        if not (level := [item for each in level for item in each if type(item) not in _ATOMS]):
            break
    else:
        raise ValueError(f"a value is nested more than {DEEPEST} deep")
    try:
        for value in values:
            rewritten(value, _check_node)
    except TypeError:
        raise ValueError("a value is of an unknown kind") from None


def _check_node(node: Any) -> Any:
    match node:
        case "tuple" | "list" | "set" | "frozenset", [*_]:
            pass
        case "deque", [*_], int() | None:
            pass
        case "dict" | "Counter" | "OrderedDict" | "defaultdict", [*items], _ if len(items) % 2 == 0:
            pass
        case "record", str(), [*fields] if all(type(name) is str for name, _ in fields):
            pass
        case ("actor", str(), None) | ("component", _, str(), None) | ("class", str()):
            pass
        case ("destroyed", str(), [_, *_], None) | ("enum", str(), str() | int()):
            pass
        case ("again", int()) | ("text", str(), str(), None) | ("object", str(), None, _):
            pass
        case "array", _, [*_] | None, bytes():
            pass
        case _:
            raise ValueError("a value is of an unknown kind")
    return node
