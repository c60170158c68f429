"""The pytest plugin. pytest loads it for every project, so it imports nothing until it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from gamefeatures import Engine, Game


@pytest.fixture
def feature_engine() -> Iterator[Engine]:
    """A seeded engine that reads no project file, and raises what would be a fault."""
    from gamefeatures import Engine

    with Engine(seed=0, strict=True, project=None) as engine:
        yield engine


@pytest.fixture
def open_game(feature_engine: Engine) -> Callable[..., Game]:
    """Opens a game in `feature_engine`, with the arguments of `Engine.open`."""
    return feature_engine.open


@pytest.fixture
def feature_game(feature_engine: Engine) -> Game:
    """A game on the empty map, in `feature_engine`."""
    return feature_engine.open()
