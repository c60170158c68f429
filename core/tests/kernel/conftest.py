"""A world and features from the kernel alone, with no engine, game or layer."""

import itertools

import pytest

from gamefeatures.kernel.activation.active_features import Scene
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.activation.steps import Wanted
from gamefeatures.kernel.base.faults import FaultLog
from gamefeatures.kernel.discovery.sources import Source
from gamefeatures.kernel.features.hooks import FeatureHooks, Hooks
from gamefeatures.kernel.features.name_resolver import Builtins
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.actor_lifecycle import ActorIds
from gamefeatures.kernel.world.authority import Authority
from gamefeatures.kernel.world.kernel import Surroundings
from gamefeatures.kernel.world.world import BaseWorld


class BareGame:
    """The least that a host needs around the kernel."""

    def __init__(self, strict=False, seed=1):
        builtins = Builtins(["Actor"], (), {}, {"Actor": Actor}.get)
        self.features = FeatureRegistry(builtins, Hooks(FeatureHooks), self._locate, False, 5)
        library, activity = self.features.library, self.features.queue.activity
        faults, services = FaultLog(activity, strict), self.features.services
        self.world = BaseWorld(
            Surroundings(library, services, activity, faults, ActorIds(1), Authority(), seed, 60)
        )
        scene = Scene(self.features.queue)
        self.features.add_world(self.world.kernel, scene).wanted = Wanted(plan="open")

    def advance(self, *, seconds=0, ticks=0):
        for _ in range(ticks or round(seconds * 60)):
            self.world.kernel.tick()

    def activate(self, folder):
        return self.features.lease(folder, self.world.kernel, wait=True, overridable=False)

    def _locate(self, folder, base, may_download):
        return [Source(folder.name, "", lambda: str(folder), lambda: folder)]


@pytest.fixture
def new_game():
    return BareGame


@pytest.fixture
def game():
    return BareGame()


@pytest.fixture
def world(game):
    return game.world


@pytest.fixture
def scope(world):
    return world.scope.child()


@pytest.fixture
def log():
    return []


@pytest.fixture
def feature(tmp_path):
    """Write a feature that has these classes as its actions, and return its folder."""
    names = (f"mod{number}" for number in itertools.count(1))

    def feature(*actions, head=""):
        (folder := tmp_path / next(names)).mkdir()
        entries = [f'{{ type = "{each.__module__}:{each.__qualname__}" }}' for each in actions]
        (folder / "feature.toml").write_text(f"actions = [{', '.join(entries)}]\n{head}")
        return folder

    return feature
