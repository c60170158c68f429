"""The feature check."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl, named_feature
from gamefeatures.kernel.discovery.sources import Source
from gamefeatures.testing.file_checks import file_problems
from gamefeatures.testing.host_games import HostGame, HostScenarios
from gamefeatures.testing.scenarios import Scenarios

SECONDS = 10.0


@dataclass(frozen=True)
class Problem:
    """One thing that the check found."""

    feature: str
    """The name of the feature that has the problem."""
    step: str
    """What the check was trying, such as "in its files"."""
    message: str
    """What went wrong."""

    def __str__(self) -> str:
        return f"{self.feature}, {self.step}: {self.message}"


def check_feature(
    url: FeatureUrl,
    *,
    beside: Iterable[FeatureUrl] = (),
    seconds: float = SECONDS,
    host_game: Callable[[Engine], HostGame] | None = None,
) -> list[Problem]:
    """Check the files of the features at a URL, and that each goes in and out without a trace.

    `beside` names other loose features that they need, and `seconds` is how long a game is played.
    With a `host_game`, they are tried in that game alone. It uses an engine of its own.
    """
    return check_among_mods(url, (), beside, seconds, host_game)


def check_among_mods(
    url: FeatureUrl,
    mods: Iterable[Source],
    beside: Iterable[FeatureUrl],
    seconds: float,
    host_game: Callable[[Engine], HostGame] | None,
) -> list[Problem]:
    """Do as `check_feature`, where a name may also be that of one of a project's mods."""
    with quietly(), Engine(seed=0, project=None) as engine:
        for other in dict.fromkeys(beside):
            try:
                engine.features.register(other)
            except GameFeaturesError:
                continue  # If it is needed, that will be the problem.
        for mod in mods:
            try:
                core_of(engine).features.catalog.add_for_check(mod)
            except GameFeaturesError as error:
                if mod.name == named_feature(url):
                    return [Problem(mod.name, "reading it", str(error))]
        try:
            features = core_of(engine).run(core_of(engine).features.obtain(url))
        except GameFeaturesError as error:
            return [Problem(str(url), "reading it", str(error))]
        problems: dict[str, Problem] = {}
        for feature in features:
            found = [("in its files", each) for each in file_problems(engine, feature)]
            games = (
                HostScenarios(engine, feature, seconds, host_game)
                if host_game
                else Scenarios(engine, feature, seconds)
            )
            for step, message in found or games.problems():
                # What is always left behind is also left behind after each injected failure.
                if not any(map(message.endswith, problems)):
                    problems[message] = Problem(feature.name, step, message)
        return list(problems.values())


def assert_feature_is_sound(
    url: FeatureUrl,
    *,
    beside: Iterable[FeatureUrl] = (),
    host_game: Callable[[Engine], HostGame] | None = None,
) -> None:
    """Fail the test with all that `check_feature` finds."""
    __tracebackhide__ = True
    if problems := check_feature(url, beside=beside, host_game=host_game):
        raise AssertionError("\n".join(map(str, problems)))


@contextmanager
def quietly() -> Iterator[None]:
    """The check causes failures on purpose, and reports the real ones itself."""
    log = logging.getLogger("gamefeatures")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)
