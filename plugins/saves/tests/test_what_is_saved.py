"""What a game is like after saving and loading."""

import datetime
import logging
import math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from gamefeatures import Actor, Component, DataError, GameFeaturesError, LevelData
from gamefeatures_saves import load, read_summary, save


@dataclass
class Bell(Component):
    rings: int = 0


def test_the_make_up_time_and_chance_are_the_same(farm):
    Path("gamefeatures.toml").write_text("[settings.farm]\nrain = 7")
    game = farm.open("/land/yard?experience=land/story")
    game.world.levels.load(game.world.scope, "cellar", now=True)
    game.add_player("Bo/1", bot=True), game.add_player("Bo/1")
    game.advance(ticks=30)

    def facts(game):
        world, players = game.world, [(e.name, e.bot, e.pawn.id) for e in game.players]
        made_of = game.map, game.experience, game.experience_source, game.features, game.seed
        return made_of, players, world.settings["farm"]["rain"], game.ticks, [*world.levels]

    before, state = facts(game), game.state_hash()
    save(game, "farm.save")
    chance = game.world.random.random()
    Path("gamefeatures.toml").unlink()
    game = farm.load()
    assert (facts(game), game.state_hash(), game.resumed) == (before, state, True)
    assert game.world.random.random() == chance
    game.advance(seconds=3)
    assert [*game.world.levels] == ["cellar"]


def test_saving_a_game_that_was_just_loaded_changes_nothing(farm):
    game = farm.open("/land/yard?rain=3")
    farm.pawn.abilities.apply(farm.scope, "farm/rest")
    farm.game.world.spawn(farm.scope, Actor, template="farm/hen")
    farm.named("weed").destroy()
    game.players[0].press("Input.Dig")
    game.advance(seconds=1.5)
    save(farm.again(), "again.save")
    assert Path("again.save").read_bytes() == Path("farm.save").read_bytes()


def test_every_kind_of_value_comes_back(farm):
    farm.open()

    def values():
        seed = farm.code.Seed("é\ud800", farm.code.Ripeness.RIPE)
        return [
            *(None, True, -(10**40), 0.1, math.inf, b"\0", (1, [2]), {3}, frozenset("a")),
            *({(1, 2): "x", 5: seed}, Counter("aab"), deque([1], 3), defaultdict(list, a=[1])),
            *(datetime.date(2020, 2, 29), Decimal("1.10"), farm.code.Seed, seed),
        ]

    farm.purse.held = held = values()
    held += [held, np.arange(6, dtype="i2").reshape(2, 3)]
    farm.again()
    *plain, itself, array = held = farm.purse.held
    assert (plain, [*map(type, plain)]) == (values(), [*map(type, values())])
    assert (itself is held, plain[-1] is plain[9][5], plain[12]["new"]) == (True, True, [])
    assert (array.tolist(), array.dtype) == ([[0, 1, 2], [3, 4, 5]], "i2")


def test_what_play_named_and_placed_is_saved_after_a_reload_too(farm):
    farm.open()
    farm.game.travel("/land/yard", seamless=True)
    farm.named("bean").position = (5, 5)
    farm.game.engine.features.reload("farm")
    farm.again()
    assert (farm.pawn.name, farm.named("bean").position) == ("Ada", (5, 5))


def test_references_lead_to_the_same_actors(farm):
    world = farm.open().world
    first, second = (world.spawn(farm.scope, Actor, farm.code.Purse()) for _ in range(2))
    first.name, second.name, first.owner, weed = "first", "second", second, farm.named("weed")
    first.components[0].held, second.components[0].held = second, farm.purse
    farm.purse.held = {farm.named("bean"): [first, weed]}
    weed.destroy()
    first.attach(farm.scope, farm.named("gate"), (0, 1))
    farm.again()
    first, second = farm.named("first"), farm.named("second")
    ((kept, dead),) = farm.purse.held.values()
    assert ([*farm.purse.held], kept, first.owner) == ([farm.named("bean")], first, second)
    assert (first.components[0].held, second.components[0].held is farm.purse) == (second, True)
    assert (dead.alive, dead.name, dead.position) == (False, "weed", (1, 1))
    farm.named("gate").position = (7, 7)
    assert first.position == (7, 8)


def test_a_field_that_was_as_declared_takes_todays_value(farm):
    hen = farm.open().world.spawn(farm.scope, Actor, template="farm/hen")
    hen.name, hen.eggs, farm.purse.coins, farm.purse.glint = "hen", 3, 7, 9
    save(farm.game, "farm.save")
    farm.edit("farm/__init__.py", ("= 50", "= 500"), ("coins: int = 0", "coins: int = 1"))
    farm.edit("farm/actors/hen.toml", ("speed = 2", "speed = 4\neggs = 1"), ("= 5", "= 6"))
    farm.edit("farm/feature.toml", ("speed = 100", "speed = 120"))
    farm.load()
    hen = farm.named("hen")
    assert (farm.purse.coins, farm.purse.limit, farm.purse.glint) == (7, 500, 0)
    assert (hen.eggs, hen.speed, hen[farm.code.Purse].limit) == (3, 4, 6)
    assert farm.pawn.abilities.value("speed") == 120


def test_so_does_an_actors_list_from_a_factory(farm):
    toys = "    toys: list = field(default_factory=lambda: ['ball'])\n    eggs:"
    farm.edit("farm/__init__.py", ("    eggs:", toys))
    world = farm.open().world
    (
        world.spawn(farm.scope, farm.code.Hen),
        world.spawn(farm.scope, farm.code.Hen).toys.append("egg"),
    )
    save(farm.game, "farm.save")
    farm.edit("farm/__init__.py", ("'ball'", "'bell'"))
    hens = farm.load().world.actors(farm.code.Hen)
    assert [each.toys for each in hens] == [["bell"], ["ball", "egg"]]


def test_each_thing_is_there_once_and_leaves_with_its_feature(farm):
    world = farm.open().world
    farm.named("gate").destroy()
    farm.named("well").position, farm.named("weed").position = (9, 9), None
    world.spawn(farm.scope, Actor, farm.code.Crop())
    farm.named("well").add(farm.scope, farm.code.Purse(coins=2))
    ledger, ids = world.ledger(), [each.id for each in world.actors()]
    for _ in range(2):
        world = farm.again().world
        assert (world.ledger(), [each.id for each in world.actors()]) == (ledger, ids)
    well = farm.named("well")
    assert (well.position, well[farm.code.Purse].coins) == ((9, 9), 2)
    assert (farm.named("gate"), farm.named("weed").position) == (None, None)
    farm.game.set_experience(disable=["farm"])
    assert [each for each in world.ledger() if each.feature == "farm"] == []
    assert well.components == []


def test_attributes_effects_and_timers_go_on_however_often_it_is_loaded(farm):
    def play(between):
        game, seen = farm.open(), []
        for effect in ("haste", "haste", "rest"):
            farm.pawn.abilities.apply(farm.scope, f"farm/{effect}", source=farm.named("bean"))
        game.world.after(farm.scope, 1.2, farm.purse.earn)
        game.world.at(farm.scope, 2.2, farm.purse.earn)
        for _ in range(10):
            farm.game.advance(ticks=25)
            between()
            abilities, crop = farm.pawn.abilities, farm.named("bean")[farm.code.Crop]
            effects = [(e.id, e.stacks, e.remaining) for e in abilities.effects]
            values = abilities.value("speed"), abilities.value("energy")
            seen.append((effects, values, crop.waterings, farm.purse.coins))
        return seen

    undisturbed = play(lambda: None)
    assert undisturbed[-1][1:] == ((100, 14), 2, 2)
    assert play(farm.again) == undisturbed


def test_a_running_ability_is_cancelled_and_stays_paid_for(farm):
    farm.open().players[0].press("Input.Dig")
    farm.game.advance(seconds=1)
    assert farm.named("spade")
    farm.again().players[0].press("Input.Dig")
    farm.game.advance(seconds=0.9)
    assert (farm.named("spade"), farm.pawn.abilities.value("energy")) == (None, 7)
    farm.game.advance(seconds=0.2)  # Its cooldown is over.
    assert (bool(farm.named("spade")), farm.pawn.abilities.value("energy")) == (True, 4)


def test_inside_a_tick_it_saves_just_after_it(farm):
    game = farm.open()
    game.world.after(game.world.scope, 0, lambda: (save(game, "farm.save"), farm.purse.earn()))
    game.advance(ticks=3)
    assert (farm.load().ticks, farm.purse.coins) == (1, 1)


def test_save_names_what_cannot_come_back(farm, caplog):
    world = farm.open().world
    world.after(farm.scope, 1, lambda: None)
    world.on(farm.scope, Bell, lambda bell: None)
    farm.purse.held = [1, Path("x")]
    with caplog.at_level(logging.WARNING):
        timer, listener, field = lost = save(farm.game, "farm.save")
    line = test_save_names_what_cannot_come_back.__code__.co_firstlineno
    assert timer.startswith(f"{__file__}:{line + 2}: a timer")
    assert listener.startswith(f"{__file__}:{line + 3}: the listener")
    assert "__init__.py:18: Purse.held holds a " in field
    assert caplog.messages == lost
    farm.load()
    assert farm.purse.held == [1]


def test_the_hosts_own_classes_wait_until_it_offers_them(farm):
    world = farm.open().world
    world.spawn(world.scope, Actor, Bell(rings=2))
    assert farm.again().world.actors(Bell) == []
    (tower,) = farm.again(classes=[Bell]).world.actors(Bell)
    assert tower[Bell].rings == 2


def test_a_level_that_play_listed_comes_back_unless_it_is_a_path(farm):
    world = farm.open().world
    world.levels.add(farm.scope, LevelData(map="/land/lane", offset=(10, 0)))
    world.levels.add(farm.scope, LevelData(map="/land/lane", name="later", load="code"))
    farm.named("sign").position = (7, 7)
    world = farm.again().world
    assert ([*world.levels], farm.named("sign").position) == (["lane"], (7, 7))
    assert (world.levels.listed["lane"].offset, "later" in world.levels.listed) == ((10, 0), True)
    Path("shed.toml").touch()
    world.levels.add(farm.scope, LevelData(map="shed.toml"))
    assert "listed by its path" in save(farm.game, "farm.save")[0]
    farm.game.set_experience(disable=["farm"])
    assert [*world.levels.listed] == ["cellar"]


def test_a_loose_map_is_named_by_the_user_and_never_by_the_save(farm):
    Path("room.toml").write_text('actors = [{ name = "chair" }]')
    farm.open(str(Path("room.toml").resolve()))
    farm.named("chair").position = (2, 2)
    with pytest.raises(DataError, match=r"its map is the loose file room\.toml|loose file room"):
        farm.again()
    farm.load(url="room.toml")
    assert (farm.named("chair").position, read_summary("farm.save").game.map) == (
        (2, 2),
        "room.toml",
    )


def test_a_client_and_a_game_on_its_way_cannot_be_saved(farm):
    game = farm.open()
    with pytest.raises(GameFeaturesError, match="Only the server"):
        save(game.engine.open(setup=game.setup, authority=False), "farm.save")
    game.travel("/land/lane", seamless=True, transition="/land/cellar", transition_seconds=9)
    with pytest.raises(GameFeaturesError, match="travelling"):
        save(game, "farm.save")
    game.end()
    assert (farm.again().map, farm.pawn.name) == ("/land/lane", "Ada")


def test_a_failed_load_leaves_the_running_game_and_the_file_alone(farm):
    game = farm.open()
    save(game, "farm.save")
    before = game.state_hash(), game.world.ledger(), Path("farm.save").read_bytes()
    farm.edit("land/maps/yard.toml", ('name = "gate"', 'type = "Nothing"'))
    with pytest.raises(GameFeaturesError, match=r"farm\.save cannot be loaded.*Nothing"):
        load(game.engine, "farm.save")
    assert (game.state_hash(), game.world.ledger(), Path("farm.save").read_bytes()) == before
    assert game.engine.games == [game]


def test_values_that_only_seem_to_be_as_declared_are_saved(farm):
    code = """
        import uuid

        @dataclass
        class Hoe:
            wear: int = field(default=0, compare=False)

        @dataclass(frozen=True)
        class Price:
            cents: int
            def __post_init__(self):
                object.__setattr__(self, "cents", self.cents * 100)

        @dataclass
        class Shed(Component):
            serial: object = field(default_factory=uuid.uuid4)
            tools: list = field(default_factory=lambda: [Hoe()])
            turns: dict = field(default_factory=lambda: {"a": 1, "b": 2})
            price: object = None
            stock: list = field(default_factory=lambda: ["oats"])
    """
    farm.add_to("farm/__init__.py", code)
    farm.edit("farm/feature.toml", ('"farm:Purse"', '"farm:Purse", "farm:Shed"'))
    shed = farm.open().players[0].pawn[farm.code.Shed]
    shed.tools[0].wear, shed.turns["a"], shed.price = 5, shed.turns.pop("a"), farm.code.Price(3)
    farm.edit("farm/__init__.py", ("oats", "barley"))
    farm.again()
    assert repr(farm.pawn[farm.code.Shed]) == repr(shed).replace("oats", "barley")


def test_what_play_assigned_over_an_override_still_shows(farm):
    sale = "def begin_play(self, scope): self.world.override(scope, self, limit=9)\n    def earn"
    farm.edit("farm/__init__.py", ("def earn", sale))
    farm.open()
    farm.again()
    assert farm.purse.limit == 9
    farm.purse.limit = 50
    farm.edit("farm/__init__.py", ("limit", "most"))
    farm.edit("farm/actors/hen.toml", ("limit", "most"))
    farm.edit("farm/feature.toml", ("version", 'state.renames."Purse.limit" = "most"\nversion'))
    farm.again()
    assert farm.purse.most == 50


NEST = """
@dataclass
class Nest(Component):
    hatched: int = 0

    def begin_play(self, scope):
        self.scope = scope
        self.brood = self.runts = None
        %s

    def clear(self):
        self.brood and self.brood.close()
        self.brood = self.scope.child()
        self.runts = self.brood.child()

    def lay(self):
        self.world.spawn(self.brood, Actor).name = "egg"
        brief = self.runts.child(until=self.world.game.players[0].scope)
        self.world.spawn(brief, Actor).name = "runt"
        self.world.after(self.brood, 1, self.hatch)

    def hatch(self):
        self.hatched += 1
"""


@pytest.mark.parametrize("at_first", ["", "self.clear()", "self.clear(); self.hatch()"])
@pytest.mark.parametrize("ways", ["load", "reload", "load reload load", "away"])
@pytest.mark.parametrize("from_play", [False, True])
def test_a_child_scope_in_an_attribute_still_ends_what_play_put_under_it(
    farm, at_first, ways, from_play
):
    farm.add_to("farm/__init__.py", NEST % at_first)
    if not from_play:
        farm.edit("farm/feature.toml", ('["farm:Crop"]', '["farm:Crop", "farm:Nest"]'))
    farm.open()
    if from_play:
        farm.game.world.spawn(farm.scope, Actor, farm.code.Nest())

    def nest():
        (actor,) = farm.game.world.actors(farm.code.Nest)
        return actor[farm.code.Nest]

    nest().clear(), nest().lay()
    for way in ways.split():
        if way == "reload":
            farm.game.engine.features.reload("farm")
        elif way == "away":
            farm.again(without=["farm"])
            farm.again(enable=["farm"])
        else:
            farm.again()
    hatched = nest().hatched
    assert farm.named("runt")
    nest().runts.close()
    assert farm.named("egg")
    assert not farm.named("runt")
    nest().clear()
    farm.game.advance(seconds=2)
    assert (farm.named("egg"), nest().hatched) == (None, hatched)
