"""The flat list of everything that ticks."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from gamefeatures.basics.errors import PLUGIN_ERRORS
from gamefeatures.basics.scope import Scope
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component
from gamefeatures.world.holding import owning_scope


class Batch:
    """Ticks the instances of one component class through its `tick_all`."""

    def __init__(self, cls: type[Component], slot: int) -> None:
        self.cls = cls
        self._tick_slot_ = slot
        self.members: dict[int, Component] = {}
        self.arrivals: dict[int, Component] = {}
        self.listed: list[Component] | None = None
        self._tick_all: Callable[[list[Any], float], None] = cls.tick_all

    def tick(self, dt: float) -> None:
        if self.listed is None:
            self.listed, self._tick_all = list(self.members.values()), self.cls.tick_all
            if self.listed and all(owning_scope(each)._presenter for each in self.listed):
                self._tick_all = owning_scope(self.listed[0])._bind(self.cls.tick_all)
        if self.listed:
            self._tick_all(self.listed, dt)


class _Presented:
    """Stands in the list for a part that is presentation, so that the others pay nothing."""

    def __init__(self, part: Actor | Component, scope: Scope) -> None:
        self.part = part
        self.tick = scope._bind(part.tick)


Ticker = Actor | Component | Batch


def part_of(entry: Any) -> Any:
    """Return the actor or component that an entry of the list ticks: of a batch, the first."""
    return next(iter(entry.members.values()), None) if isinstance(entry, Batch) else _ticker(entry)


def _ticker(entry: Any) -> Any:
    return entry.part if type(entry) is _Presented else entry


class TickList:
    """Adds and removes in constant time, also in mid-tick. An arrival first ticks in the next."""

    def __init__(self, stop: Callable[[Any, BaseException, str], None]) -> None:
        self._stop = stop
        self._tickers: list[Any] = []
        self._batches: dict[type, Batch] = {}
        self._vacancies = 0
        self._due: int | None = None

    def add(self, part: Actor | Component, owner: Scope) -> None:
        part._tick_slot_ = len(self._tickers)
        self._tickers.append(part if owner._presenter is None else _Presented(part, owner))

    def remove(self, ticker: Ticker) -> None:
        self._tickers[ticker._tick_slot_] = _VACANT
        ticker._tick_slot_ = -1
        self._vacancies += 1
        if self._due is None and self._vacancies > 1024 + len(self._tickers) // 2:
            self._compact()

    def join_batch(self, component: Component) -> None:
        cls = type(component)
        if cls not in self._batches:
            self._batches[cls] = Batch(cls, len(self._tickers))
            self._tickers.append(self._batches[cls])
        self._batches[cls].arrivals[id(component)] = component

    def leave_batch(self, component: Component) -> None:
        batch = self._batches[type(component)]
        if batch.arrivals.pop(id(component), None) is None:
            del batch.members[id(component)]
            batch.listed = None
        if not (batch.members or batch.arrivals):
            self.remove(self._batches.pop(batch.cls))

    def begin_tick(self) -> None:
        """Fix who ticks this time, before anything in the tick can spawn."""
        if self._vacancies > 8 + len(self._tickers) // 8:
            self._compact()
        self._due = len(self._tickers)
        for batch in self._batches.values():
            if batch.arrivals:
                batch.members.update(batch.arrivals)
                batch.arrivals.clear()
                batch.listed = None

    def run(self, dt: float, through: Callable[[Any, float], None] | None = None) -> None:
        due = islice(self._tickers, self._due)
        # One `try` around the loop: after a fault, the same iterator goes on where it stopped.
        while True:
            try:
                if through is None:
                    for ticker in due:
                        ticker.tick(dt)
                else:
                    for ticker in due:
                        through(ticker, dt)
            except PLUGIN_ERRORS as error:
                self._fail(ticker, error)
            else:
                self._due = None
                return

    def _fail(self, ticker: Ticker, error: BaseException) -> None:
        if isinstance(ticker, Batch):
            for component in ticker.listed or list(ticker.members.values()):
                self._stop(component, error, "tick_all")
        else:
            self._stop(_ticker(ticker), error, "tick")

    def _compact(self) -> None:
        self._tickers = [each for each in self._tickers if each is not _VACANT]
        for slot, ticker in enumerate(self._tickers):
            _ticker(ticker)._tick_slot_ = slot
        self._vacancies = 0


class _Vacancy:
    def tick(self, dt: float) -> None:
        pass


_VACANT = _Vacancy()
