"""Reads a world's levels ahead on a thread, within a limit on the memory of them all."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import NamedTuple

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.maps.finding import Map
from gamefeatures.maps.map_data import MOST_BYTES


class Reading(NamedTuple):
    """A map that is being read."""

    read: Callable[[], Map]
    ahead: Future[Map | None]


class LevelReader:
    """The thread that reads a world's levels ahead, and the count of the memory that they hold.

    Only `finish` refuses a level, so the thread's timing never changes the game.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "gamefeatures: levels")
        self._held = 0
        self._waiting: dict[object, int] = {}
        """The memory of each map that was read ahead, and is not taken yet."""

    def start(self, read: Callable[[], Map]) -> Reading:
        return Reading(read, self._thread.submit(copy_context().run, self._read_ahead, read))

    def finish(self, reading: Reading) -> Map:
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

    def release(self, content: Map) -> None:
        self._held -= content.memory

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _read_ahead(self, read: Callable[[], Map]) -> Map | None:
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
