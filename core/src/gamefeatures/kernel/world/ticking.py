"""The flat list of everything that ticks."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.batches import Batch, ListBatch
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.ownership import owning_scope


class TickAllGroup:
    """Ticks the instances of one component class through its batch."""

    def __init__(self, first: Component, slot: int) -> None:
        self.batch = first.new_batch(first.world)
        self._tick_slot_ = slot
        self.members: dict[int, Component] = {}
        self.arrivals: dict[int, Component] = {}
        self.presented: dict[int, Scope] = {}
        self.oldest: Component | None = None
        """Set during a tick, to take the blame if that ends every member and then raises."""

    def add(self, component: Component) -> None:
        self.arrivals[id(component)] = component
        if (owner := owning_scope(component)).presenter is not None:
            self.presented[id(component)] = owner
        self.batch.add(component)

    def tick(self, dt: float) -> None:
        if count := len(self.members):
            tick, self.oldest = self.batch.tick, next(iter(self.members.values()))
            if len(self.presented) == count + len(self.arrivals):
                tick = next(iter(self.presented.values())).bind(tick)
            tick(count, dt)
            self.oldest = None


class _Presented:
    """Stands in the list for a part that is presentation, so that the others pay nothing."""

    def __init__(self, part: Actor | Component, scope: Scope) -> None:
        self.part = part
        self.tick = scope.bind(part.tick)

    def _move(self, slot: int) -> None:
        self.part._tick_slot_ = slot

    _tick_slot_ = property(fset=_move)


Ticker = Actor | Component | TickAllGroup


def part_of(entry: Any) -> Any:
    """Return the actor or component that an entry of the list ticks: of a group, the first."""
    return (
        next(iter(entry.members.values()), None)
        if isinstance(entry, TickAllGroup)
        else _ticker(entry)
    )


def _ticker(entry: Any) -> Any:
    return entry.part if type(entry) is _Presented else entry


class TickList:
    """All that ticks, in order. An arrival, even in mid-tick, first ticks in the next."""

    def __init__(self, stop: Callable[[Any, BaseException | None, str], None]) -> None:
        self._stop = stop
        self._tickers: list[Any] = []
        self._groups: dict[type, TickAllGroup] = {}
        self._vacancies: list[int] = []
        self._due: int | None = None

    def add(self, part: Actor | Component, owner: Scope) -> None:
        part._tick_slot_ = len(self._tickers)
        self._tickers.append(part if owner.presenter is None else _Presented(part, owner))

    def remove(self, ticker: Ticker) -> None:
        slot, ticker._tick_slot_ = ticker._tick_slot_, -1
        self._tickers[slot] = _VACANT
        self._vacancies.append(slot)
        if self._due is None and len(self._vacancies) > 1024 + len(self._tickers) // 2:
            self._compact()

    def group_for(self, component: Component) -> TickAllGroup:
        cls = type(component)
        if (group := self._groups.get(cls)) is None:
            group = self._groups[cls] = TickAllGroup(component, len(self._tickers))
            self._tickers.append(group)
        return group

    def leave_group(self, component: Component) -> None:
        group = self._groups[type(component)]
        if group.arrivals.pop(id(component), None) is None:
            del group.members[id(component)]
        group.presented.pop(id(component), None)
        group.batch.remove(component)
        if not (group.members or group.arrivals):
            self.remove(self._groups.pop(type(component)))

    def batch_of(self, cls: type[Component]) -> Batch | None:
        return self._groups[cls].batch if cls in self._groups else None

    def parts(self) -> list[Actor | Component]:
        """Return the actors and components in the order in which they tick."""
        found: list[Actor | Component] = []
        for entry in self._tickers:
            if isinstance(entry, TickAllGroup):
                found += (*entry.members.values(), *entry.arrivals.values())
            elif entry is not _VACANT:
                found.append(_ticker(entry))
        return found

    def arrange(self, rank: Callable[[Actor | Component], float]) -> None:
        """Sort them. Not in mid-tick, where the list is being walked."""
        if self._due is not None:
            return
        for group in self._groups.values():
            before, group.arrivals = group.members | group.arrivals, {}
            group.members = dict(sorted(before.items(), key=lambda pair: rank(pair[1])))
            for component in group.members.values() if [*before] != [*group.members] else ():
                group.batch.remove(component)
                group.batch.add(component)
        self._compact()
        self._tickers.sort(key=lambda entry: rank(part_of(entry)))
        self._renumber(0)

    def begin_tick(self) -> None:
        """Fix who ticks this time, before anything in the tick can spawn."""
        if len(self._vacancies) > 8 + len(self._tickers) // 8:
            self._compact()
        self._due = len(self._tickers)
        for group in self._groups.values():
            if group.arrivals:
                group.members.update(group.arrivals)
                group.arrivals.clear()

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
        if isinstance(ticker, TickAllGroup):
            blamed = set[object]()  # One error is one fault for each feature, however many stop.
            oldest, ticker.oldest = ticker.oldest, None
            hook = "tick_all" if isinstance(ticker.batch, ListBatch) else "tick"
            for component in list(ticker.members.values()) or filter(None, [oldest]):
                feature = owning_scope(component).feature
                self._stop(component, None if feature in blamed else error, hook)
                blamed.add(feature)
        else:
            self._stop(_ticker(ticker), error, "tick")

    def _compact(self) -> None:
        """Most things end young, so the front of the list is seldom touched."""
        first = min(self._vacancies, default=len(self._tickers))
        self._tickers[first:] = [each for each in self._tickers[first:] if each is not _VACANT]
        self._vacancies.clear()
        self._renumber(first)

    def _renumber(self, first: int) -> None:
        for slot, ticker in enumerate(self._tickers[first:], first):
            ticker._tick_slot_ = slot


class _Vacancy:
    """Fills a removed entry's place, so that removing takes constant time."""

    def tick(self, dt: float) -> None:
        pass


_VACANT = _Vacancy()
