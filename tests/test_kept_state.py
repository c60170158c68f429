"""Random play, failing changes, reloads, patches, travel and saves keep what play made, and replay.

For a longer run than the tests', give a number of steps: `python tests/test_kept_state.py 1000000`.
"""

import logging
import sys
import tempfile
from pathlib import Path
from random import Random

import pytest

from gamefeatures import Engine, GameFeaturesError, LoadState
from gamefeatures.state import capture
from gamefeatures_batch import open_replay, record
from gamefeatures_saves import load, save

FARM = """
import enum
from dataclasses import dataclass, field
from gamefeatures import Abilities, Ability, Actor, Component, GameMode, Pawn, WorldAction

class Ripeness(enum.Enum):
    GREEN, RIPE = 1, 2

@dataclass
class Harvest:
    ripeness: Ripeness
    weight: float

@dataclass
class Coin(Actor):
    value: int = 1

@dataclass
class Crop(Component):
    ripeness: Ripeness = Ripeness.GREEN
    age: int = 0

    def begin_play(self, scope):
        self.world.after(scope, 0.1, self.ripen)
        self.world.spawn(scope, Actor, position=(self.world.random.random(), 0))

    def ripen(self):
        self.ripeness = Ripeness.RIPE

    def tick(self, dt):
        self.age += self.world.random.randrange(3)

@dataclass
class Basket(Component):
    size: int = 3
    held: list = field(default_factory=list)
    favourite: Actor | None = None
    spills: int = 0

    def spill(self):
        self.spills += 1

@dataclass
class Muddy(Component):
    depth: float

class Work(Ability):
    def run(self, scope):
        world, home, basket = self.world, scope.feature.scope, self.actor[Basket]
        chance, things = world.random, [*world.actors(Crop), *world.actors(Coin)]
        thing, job = chance.choice(things) if things else None, chance.randrange(8)
        if job == 0 and len(things) < 6:
            world.spawn(home, Actor, Crop(age=chance.randrange(9)), position=(1, 1))
        elif job == 1 and thing:
            thing.destroy()
        elif job == 2 and thing:
            thing.position, basket.favourite = (chance.random(), 2), thing
        elif job == 3:
            basket.held = [*basket.held[-2:], Harvest(Ripeness.RIPE, chance.random())]
        elif job == 4:
            self.apply("farm/tired")
        elif job == 5:
            world.after(home.child(until=self.actor.scope), 0.2, basket.spill)
        elif job == 6 and thing and Muddy not in thing:
            thing.add(home, Muddy(chance.random()))
        elif job == 7 and chance.random() < 0.3:
            self.actor.destroy()

@dataclass
class Season(GameMode):
    day: int = 0

    def begin_play(self, scope):
        self.world.every(scope, 0.07, self.dawn)

    def dawn(self):
        self.day += 1
        for player in self.world.game.players:
            if player.pawn is None:
                self.world.game.respawn(player)

class Hire(WorldAction):
    def add_to_world(self, world, scope):
        world.game.when_loaded(scope, lambda: world.game.add_player("Bot", bot=True, scope=scope))
"""
TRICKS = """
from gamefeatures import Pawn, WorldAction

class Barn: pass

class Linger(WorldAction):
    def add_to_world(self, world, scope):
        world.before_leaving(scope, lambda hold: world.after(hold, 0.05, hold.close))

class Wreck(WorldAction):
    def add_to_world(self, world, scope):
        for actor in world.actors():
            actor.position = (world.random.random(), 9)
            for part in actor.components:
                if hasattr(part, "age"):
                    part.age += 100
            if isinstance(actor, Pawn) and "energy" in actor.abilities.attributes:
                actor.abilities.set_base("energy", 1)
            if (actor.level or isinstance(actor, Pawn)) and world.random.random() < 0.5:
                actor.destroy()
        world.spawn(world.scope_of("farm") or scope, Pawn)
        world.game.add_player("Thief", scope=scope)
        raise RuntimeError("wrecked")
"""
FLAKY = """
import os
from gamefeatures import WorldAction

class Flaky(WorldAction):
    def add_to_world(self, world, scope):
        if os.path.exists(flag := os.path.join(os.path.dirname(__file__), ".fail")):
            os.remove(flag)
            raise RuntimeError("flaked")
"""
COIN = '<object id="%d" type="coin" x="%d" y="8"><point/></object>'
FILES = {
    "farm/__init__.py": FARM + FLAKY,
    "farm/feature.toml": """
        attributes.energy = "For work."
        tags."Input.Work" = "Work."
        [[actions]]
        type = "SpawnActors"
        actors = [{ components = ["farm:Crop"] }, { components = ["farm:Crop"] }]
        [[actions]]
        type = "AddAbilities"
        to = "farm:Basket"
        sets = ["farm/hand"]
        [[actions]]
        type = "farm:Flaky"
    """,
    "farm/actors/coin.toml": 'type = "farm:Coin"',
    "farm/pawns/hand.toml": 'components = ["farm:Basket"]',
    "farm/ability_sets/hand.toml": """
        attributes.energy = 50
        abilities = [{ type = "farm:Work", input = "Input.Work", cooldown = 0.02 }]
    """,
    "farm/effects/tired.toml": """
        duration = 0.3
        period = 0.1
        modifiers = [{ attribute = "energy", op = "add", amount = -1 }]
    """,
    "farm/experiences/summer.toml": 'pawn = "farm/hand"\ngame_mode = "farm:Season"',
    "farm/experiences/autumn.toml": """
        extends = "farm/summer"
        remember = true
        enable = ["meadow"]
        actions = [{ type = "farm:Hire" }]
    """,
    "land/feature.toml": 'requires = ["tiled"]',
    "land/maps/field.tmx": '<map orientation="orthogonal" width="9" height="9" tilewidth="8" '
    f'tileheight="8"><objectgroup>{COIN % (1, 8)}{COIN % (2, 16)}</objectgroup></map>',
    "land/maps/shed.toml": 'actors = [{ name = "hay", position = [3, 3] }]\n'
    'levels = [{ map = "/land/field", name = "yard" }]',
    "tricks/__init__.py": TRICKS,
    "tricks/feature.toml": "",
    "meadow/feature.toml": """
        requires = ["farm"]
        actions = [{ type = "SpawnActors", actors = [{ components = ["farm:Crop"] }] }]
    """,
    "slow/feature.toml": 'requires = ["tricks"]\nactions = [{ type = "tricks:Linger" }]',
    "wreck/feature.toml": """
        requires = ["tricks"]
        patches."farm/ability_sets/hand".attributes.energy = 3
        actions = [{ type = "tricks:Wreck" }]
    """,
    "coup/feature.toml": """
        requires = ["tricks"]
        conflicts = ["meadow"]
        actions = [{ type = "tricks:Wreck" }]
    """,
    "rich/feature.toml": 'optional = ["farm"]\npatches."farm/coin".value = 5',
    "roomy/feature.toml": """
        optional = ["farm"]
        patches."farm/pawns/hand".components.0.size = 9
        patches."farm/ability_sets/hand".abilities.0.cooldown = 0.04
    """,
}
FEATURES = sorted({path.partition("/")[0] for path in FILES})
MAPS = ("/land/field", "/land/shed")
EXPERIENCES = ("farm/summer", "farm/autumn", "farm/autumn", "gamefeatures/empty")


def state_of(game):
    ids = [each.id for each in game.world.actors()], capture(game.world).data.next_id
    return game.state_hash(), ids, game.features, game.world.ledger()


class Run:
    """One engine with two games, each recorded."""

    def __init__(self, folder, engine, random):
        self.folder, self.engine, self.random = folder, engine, random
        self.games = [engine.open(url, experience="farm/autumn") for url in MAPS]
        self.leases, self.steps = [], []
        for number, game in enumerate(self.games):
            record(game, folder / f"{number}.replay", hash_every=20)
            game.add_player("Ada")

    def step(self):
        steps = (self.play, self.refused, self.reload, self.lease, self.change, self.travel)
        (step,) = self.random.choices((*steps, self.save), (100, 2, 1, 3, 1, 1, 1))
        game = self.random.choice(self.games)
        self.steps.append((step.__name__, self.games.index(game)))
        step(game)

    def play(self, game):
        game.local_player.press("Input.Work")
        game.local_player.release("Input.Work")
        game.advance(ticks=1)

    def refused(self, game):
        tries = (
            lambda: self.engine.features.activate("wreck", game.world),
            lambda: self.engine.features.activate("wreck"),
            lambda: game.set_experience("farm/summer", enable=["coup"]),
            lambda: game.set_experience("gamefeatures/empty", enable=["coup"]),
            lambda: game.travel("/land/shed?experience=farm/summer#nowhere"),
        )
        self.unchanged(self.random.choice(tries), refused=True)

    def reload(self, game):
        name = self.random.choice(("farm", "farm", "land", "meadow"))
        fails = name == "farm" and "farm" in game.features and self.random.random() < 0.3
        if fails:
            (self.folder / "farm" / ".fail").touch()
        self.unchanged(lambda: self.engine.features.reload(name), refused=fails)
        (self.folder / "farm" / ".fail").unlink(missing_ok=True)

    def lease(self, game):
        if self.leases and self.random.random() < 0.6:
            self.leases.pop(self.random.randrange(len(self.leases))).close()
            return
        name, before = self.random.choice(("rich", "roomy", "slow")), state_of(game)
        self.leases.append(self.engine.features.activate(name, game.world))
        if name != "slow" and self.random.random() < 0.5:
            self.leases.pop().close()
            assert state_of(game) == before

    def change(self, game):
        game.set_experience(self.random.choice(EXPERIENCES))

    def travel(self, game):
        url = f"{self.random.choice(MAPS)}?experience={self.random.choice(EXPERIENCES)}"
        game.travel(url, seamless=self.random.random() < 0.5)

    def save(self, game):
        def copy_of(game, **choices):
            assert save(game, file) == []
            copies.append(load(self.engine, file, **choices))
            return copies[-1]

        def places(game):
            return {each.id: each.position for each in game.world.actors()}

        file, copies = self.folder / "game.save", []
        if game.state is LoadState.LOADED:  # What is leaving slowly does not come along.
            assert copy_of(game).state_hash() == game.state_hash()
            if "meadow" in game.features:
                back = copy_of(copy_of(game, disable=["meadow"]), enable=["meadow"])
                assert places(back) == places(game)
        for each in copies:
            assert not each.world.faults
            each.close()

    def unchanged(self, change, refused):
        before = [state_of(game) for game in self.games]
        try:
            change()
        except GameFeaturesError:
            assert refused
        else:
            assert not refused
        assert [state_of(game) for game in self.games] == before

    def replay(self):
        for game in self.games:
            game.advance(ticks=1)
        endings = [(game.ticks, game.state_hash(), game.world.faults) for game in self.games]
        for game in self.games:
            game.close()
        for number, (ticks, state, faults) in enumerate(endings):
            game = open_replay(self.engine, self.folder / f"{number}.replay")
            game.advance(ticks=ticks + 1)
            assert (game.success, game.reason, game.state_hash(), faults) == (True, "", state, [])
            game.close()


def run(folder, seeds, steps):
    for path, text in FILES.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text.replace("\n        ", "\n") if ".py" not in path else text)
    with Engine(project=None) as engine:
        for name in FEATURES:
            engine.features.register(folder / name)
        for engine.seed in seeds:
            machine = Run(folder, engine, Random(engine.seed))
            try:
                for _ in range(steps):
                    machine.step()
                machine.replay()
            except BaseException as error:
                error.add_note(f"Seed {engine.seed}, after {machine.steps[-5:]}.")
                raise


@pytest.mark.parametrize("first", [0, 4])
def test_what_play_made_is_kept_and_every_game_replays(tmp_path, first):
    run(tmp_path, range(first, first + 4), steps=500)


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    with tempfile.TemporaryDirectory() as temporary:
        run(Path(temporary), range(first, first + count // 500), steps=500)
    print(f"{count:,} steps passed.")
