"""Tries a feature in a game that has its own loop and objects."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Protocol, TypeVar

from gamefeatures.game.engine import Engine
from gamefeatures.game.game import Game
from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError, describe
from gamefeatures.kernel.base.faults import innermost_line
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.importer import lies_in
from gamefeatures.kernel.world.guards import EndedGuards
from gamefeatures.testing.assignments import lasting_assignments
from gamefeatures.testing.scenarios import Scenario, Scenarios

T = TypeVar("T")

_ADVICE = "Undo each change to the host's objects with `scope.defer`."


class HostGame(Protocol):
    """A game with its own loop and objects, as the check plays it.

    It is made from an `Engine`, several times in a process, and starts afresh each time.
    """

    @property
    def game(self) -> Game:
        """The game that it opened."""

    def frame(self, seconds: float, /) -> object:
        """Run one turn of its loop, which includes `game.advance`."""

    def objects(self) -> Iterable[object]:
        """Return all that a mod could add or change, such as components and processors."""


class HostScenarios(Scenarios):
    """Plays one game at a time, as a host's objects are often global, and saves none."""

    _host: HostGame
    _before: Counter[str] | None = None
    """The host's objects without the feature, until a frame runs and play may explain a change."""

    def __init__(
        self,
        engine: Engine,
        feature: FeatureRecord,
        seconds: float,
        make_host: Callable[[Engine], HostGame],
    ) -> None:
        super().__init__(engine, feature, seconds)
        self._make_host = make_host

    def _scenarios(self) -> Iterator[tuple[str, Scenario]]:
        yield "going in and out of the host's game", self._at_once
        yield "playing the host's game", self._in_play
        yield "with a failure injected", partial(self._failing, self._open_host)
        for each in self._engine.experiences():
            if each.id.startswith(f"{self._name}/"):
                yield f"playing {each.id}", partial(self._own_experience, each.id)

    def _attempt(self, scenario: Scenario) -> list[str]:
        try:
            return super()._attempt(scenario)
        finally:
            vars(self).pop("_host", None)

    def _open_host(self) -> Game:
        self._host = _of_host(self._make_host, self._engine)
        if lacking := [n for n in ("game", "frame", "objects") if not hasattr(self._host, n)]:
            raise GameFeaturesError(f"The host's game needs `{'` and `'.join(lacking)}`.")
        game = self._host.game
        if self._name in game.features:
            raise GameFeaturesError(
                "The host's game has it from the start, so the check cannot take it out. "
                "Activate mods after making the host's game, not while making it."
            )
        self._worlds.append(weakref.ref(game.world))
        self._before = self._listed()
        return game

    def _at_once(self) -> Iterator[str]:
        game = self._open_host()
        yield from lasting_assignments(game, self._name)
        yield from self._gone(game)

    def _in_play(self) -> Iterator[str]:
        game = self._open_host()
        for seconds in (self._seconds, min(self._seconds, 1.5)):
            with self._engine.features.activate(self._name, game.world):
                self._play(game, seconds)
            yield from self._gone(game)

    def _own_experience(self, experience: str) -> Iterator[str]:
        game = self._open_host()
        before = game.experience
        game.set_experience(experience)
        self._play(game, self._seconds)
        game.set_experience(before)
        yield from self._gone(game)

    def _step(self, game: Game, seconds: float) -> None:
        self._before = None
        for _ in range(max(1, round(seconds * self._engine.tick_rate))):
            _of_host(self._host.frame, 1 / self._engine.tick_rate)

    def _save(self, game: Game) -> None:
        """A loaded game would lack the host's objects."""

    def _gone(self, game: Game) -> Iterator[str]:
        before = None if self._name in game.features else self._before
        yield from super()._gone(game)
        if before is not None and (after := self._listed()) != before:
            new, gone = (", ".join([*each][:5]) for each in (after - before, before - after))
            parts = new and f"still has {new}", gone and f"no longer has {gone}"
            yield f"The host {', and '.join(filter(None, parts))}. {_ADVICE}"
        self._step(game, 0)  # The host may delete late, and must be able to go on.
        package = self._feature.source.package
        for each in self._objects() if package and before is None else ():
            if lies_in(str(getattr(each, "__module__", "")), package):
                yield f"The host still has {_named(each)}. {_ADVICE}"
        self._before = self._listed()

    def _listed(self) -> Counter[str]:
        return Counter(map(_described, self._objects()))

    def _objects(self) -> list[object]:
        self._host.game.world.kernel.extension(EndedGuards).stand_ins.clear()
        return _of_host(lambda: list(self._host.objects()))


def _of_host(call: Callable[..., T], *arguments: Any) -> T:
    try:
        return call(*arguments)
    except GameFeaturesError:
        raise
    except PLUGIN_ERRORS as error:
        raise GameFeaturesError(
            f"The host's game crashed: {describe(error)} ({innermost_line(error)}). If that is a "
            "mod's callback, hand it to the host through `world.guard(scope, call)`."
        ) from None


def _named(thing: object) -> str:
    name = getattr(thing, "__qualname__", None)
    return f"a {type(thing).__qualname__}" if name is None else str(name)


def _described(thing: object) -> str:
    """A `repr` shows an object's values, unless it is of the kind that shows only an address."""
    return _named(thing) if " at 0x" in (text := repr(thing)) else text
