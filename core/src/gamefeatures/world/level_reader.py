"""Reads a world's levels ahead on a thread, within a limit on the memory of them all."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import NamedTuple, Protocol

from gamefeatures.basics.errors import DataError
from gamefeatures.basics.shapes import constructor_keys
from gamefeatures.world.maps import LevelData, MapData

MOST_BYTES = 2**30
_BYTES_AN_ACTOR = 2048
_BYTES_A_VALUE = 48
_ATOMS = frozenset((int, float, bool, type(None)))


class Content(Protocol):
    """A map that has been read."""

    @property
    def size(self) -> int: ...

    @property
    def memory(self) -> int: ...

    @property
    def levels(self) -> Sequence[LevelData]: ...


class Reading(NamedTuple):
    read: Callable[[], Content]
    ahead: Future[Content | None]


class LevelReader:
    """Only `finish` refuses a level, so how far the thread has come never changes the game."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "gamefeatures: levels")
        self._held = 0
        self._waiting: dict[object, int] = {}
        """The memory of each map that was read ahead, and is not taken yet."""

    def start(self, read: Callable[[], Content]) -> Reading:
        return Reading(read, self._thread.submit(copy_context().run, self._read_ahead, read))

    def finish(self, reading: Reading) -> Content:
        """Return the map, which counts until it is given to `release`."""
        if self._held >= MOST_BYTES:
            raise DataError(
                f"The loaded levels hold {MOST_BYTES // 2**20:,} MiB, which is the limit. "
                "Load fewer at once, as by a shorter streaming distance."
            )
        content = reading.ahead.result() or reading.read()
        self._held += content.memory
        return content

    def forget(self, reading: Reading) -> None:
        """End a reading, whether it was finished or not."""
        read, ahead = reading
        ahead.cancel()
        ahead.add_done_callback(lambda _: self._waiting.pop(read, 0))

    def release(self, content: Content) -> None:
        self._held -= content.memory

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _read_ahead(self, read: Callable[[], Content]) -> Content | None:
        """Return None to leave the reading to `finish`."""
        if self._held + sum(self._waiting.copy().values()) >= MOST_BYTES:
            return None
        try:
            content = read()
        except DataError as error:
            problem = str(error)
        else:
            self._waiting[read] = content.memory
            return content
        raise DataError(problem)  # The first one's traceback holds all that was read, uncounted.


def memory_of(data: MapData) -> int:
    """Estimate the bytes of a map and its actors, alike on every machine."""
    total = _BYTES_AN_ACTOR * (len(data.actors) + len(data.objects))
    holders: list[object] = [data]
    while holders and total < MOST_BYTES:
        holder = holders.pop()
        if isinstance(holder, str | bytes):
            total += len(holder)
            continue
        if isinstance(holder, tuple | list):
            values = holder
        elif isinstance(holder, Mapping):
            values = [*holder, *holder.values()]
        else:
            values = [getattr(holder, key, None) for key in constructor_keys(type(holder))]
        total += _BYTES_A_VALUE * len(values)
        holders += [each for each in values if type(each) not in _ATOMS]
    return total
