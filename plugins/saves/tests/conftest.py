"""A farm to save, and a way to go on with a save as another process would."""

import sys
import textwrap
from pathlib import Path

import pytest

from gamefeatures import Engine
from gamefeatures_saves import load, save

CODE = """
    import enum
    from dataclasses import dataclass, field
    from gamefeatures import Ability, Actor, Component, transient

    class Ripeness(enum.Enum):
        GREEN, RIPE = 1, 2

    @dataclass
    class Seed:
        kind: str
        ripeness: Ripeness = Ripeness.GREEN

    @dataclass
    class Purse(Component):
        coins: int = 0
        limit: int = 50
        held: object = None
        glint: int = transient(0)

        def earn(self):
            self.coins += 1

    @dataclass
    class Crop(Component):
        waterings: int = 0

        def begin_play(self, scope):
            self.world.after(scope, 1, self.water)
            self.world.every(scope, 3, self.water)
            self.world.spawn(scope, Actor, owner=self.actor).name = "root"

        def water(self):
            self.waterings += 1

    @dataclass
    class Hen(Actor):
        eggs: int = 0
        speed: int = 1

    @dataclass
    class Calendar(Component):
        outlasts_travel = True
        day: int = 1
        first_seen: int = transient(0)

        def begin_play(self, scope):
            self.first_seen = self.day

    @dataclass
    class Dig(Ability):
        async def run(self, scope):
            self.world.spawn(scope, Actor).name = "spade"
            await self.wait(9)
"""
MANIFEST = """
    version = "1.2"
    attributes.speed = "How fast."
    attributes.energy = "For work."
    tags."Input.Dig" = "Dig."
    settings.rain = 1
    [[actions]]
    type = "AddComponents"
    to = "Pawn"
    components = ["farm:Purse"]
    [[actions]]
    type = "AddComponents"
    to = "GameState"
    components = ["farm:Calendar"]
    [[actions]]
    type = "AddAbilities"
    to = "Pawn"
    attributes = { speed = 100, energy = 10 }
    [[actions.abilities]]
    type = "farm:Dig"
    input = "Input.Dig"
    policy = "while_held"
    cost = { energy = 3 }
    cooldown = 2
    [[actions]]
    type = "SpawnActors"
    actors = [{ name = "bean", components = ["farm:Crop"] }, { name = "weed", position = [1, 1] }]
"""
FILES = {
    "effects/haste.toml": """
        duration = 4
        stacking = "target"
        modifiers = [{ attribute = "speed", op = "add", amount = 20 }]
    """,
    "effects/rest.toml": """
        duration = inf
        period = 1
        modifiers = [{ attribute = "energy", op = "add", amount = 1 }]
    """,
    "actors/hen.toml": """
        type = "farm:Hen"
        speed = 2
        components = [{ type = "farm:Purse", limit = 5 }]
    """,
}
LAND = {
    "maps/yard.toml": """
        actors = [{ name = "gate", position = [1, 1] }, { name = "well", position = [2, 2] }]
        levels = [{ map = "/land/cellar", name = "cellar", load = "code" }]
    """,
    "maps/cellar.toml": """
        actors = [{ name = "jar", position = [3, 3] }, { name = "rat", position = [4, 4] }]
    """,
    "maps/lane.toml": 'actors = [{ name = "sign", position = [5, 5] }]',
    "experiences/story.toml": "remember = true",
}


class Farm:
    """Plays with the features `farm` and `land`. Each game has a new engine, and so new code."""

    def __init__(self, write):
        self._engine, self._write = None, write
        self.folders = {
            "farm": write("farm", MANIFEST, FILES, CODE),
            "land": write("land", "", LAND),
        }

    @property
    def code(self):
        return sys.modules["farm"]

    def engine(self, without=()):
        self.close()
        self._engine = Engine(seed=1, strict=True)
        for name in (each for each in self.folders if each not in without):
            self._engine.features.register(self.folders[name])
        return self._engine

    def open(self, url="/land/yard", enable=("farm",), **choices):
        self.game = self.engine().open(url, enable=enable, **choices)
        self.game.add_player("Ada")
        return self.game

    def again(self, without=(), **choices):
        """Save the game, and load it in an engine that lacks the features `without`."""
        assert save(self.game, "farm.save") == []
        return self.load(without, **choices)

    def load(self, without=(), **choices):
        self.game = load(self.engine(without), "farm.save", **{"disable": without, **choices})
        return self.game

    def edit(self, path, *pairs):
        file = Path("mods", path)
        text = file.read_text()
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        file.write_text(text)

    def add_to(self, path, text):
        with Path("mods", path).open("a") as file:
            file.write(textwrap.dedent(text))

    def named(self, name):
        found = [each for each in self.game.world.actors() if each.name == name]
        assert len(found) < 2
        return found[0] if found else None

    @property
    def pawn(self):
        return self.game.players[0].pawn

    @property
    def purse(self):
        return self.pawn[self.code.Purse]

    @property
    def scope(self):
        return self.game.world.scope_of("farm")

    def close(self):
        if self._engine is not None:
            self._engine.close()


@pytest.fixture
def farm(write):
    farm = Farm(write)
    yield farm
    farm.close()
