"""A game's state as MessagePack."""

from typing import Any

import msgspec
from msgspec.msgpack import Ext

from gamefeatures.state import GameFacts, SavedGame, SavedWorld
from gamefeatures_saves.shapes import check_state

_BIG_NUMBER, _ODD_TEXT = 1, 2


class _Worlds(msgspec.Struct):
    world: SavedWorld
    remembered: dict[str, SavedWorld]


def pack(saved: SavedGame) -> bytes:
    worlds = _Worlds(saved.world, saved.remembered)
    try:
        return msgspec.msgpack.encode(worlds)
    except (OverflowError, UnicodeEncodeError):
        return msgspec.msgpack.encode(_widened(worlds))


def unpack(data: bytes, facts: GameFacts) -> SavedGame:
    """Raise a ValueError, or msgspec's DecodeError, for what no game could have saved."""
    worlds = msgspec.msgpack.decode(data, type=_Worlds, ext_hook=_narrowed)
    for world in (worlds.world, *worlds.remembered.values()):
        if world.state.ticks is None:
            raise ValueError("a world has no time")
        for state in (world.state, *(piece for each in world.parked.values() for piece in each)):
            check_state(state)
    return SavedGame(facts, worlds.world, worlds.remembered)


def _widened(value: Any) -> Any:
    """MessagePack has no number past 64 bits, and no text with half a surrogate pair."""
    match value:
        case int() if not -(2**63) <= value < 2**64:
            return Ext(_BIG_NUMBER, f"{value:x}".encode())
        case str() if value != value.encode(errors="replace").decode():
            return Ext(_ODD_TEXT, value.encode(errors="surrogatepass"))
        case msgspec.Struct():
            return type(value)(*map(_widened, msgspec.structs.astuple(value)))
        case dict():
            return {key: _widened(each) for key, each in value.items()}
        case list() | tuple() if value:
            return [*map(_widened, value)]
    return value


def _narrowed(code: int, data: memoryview) -> int | str:
    if code not in (_BIG_NUMBER, _ODD_TEXT):
        raise ValueError(f"it has a value of the unknown kind {code}")
    return int(bytes(data), 16) if code == _BIG_NUMBER else str(data, "utf-8", "surrogatepass")
