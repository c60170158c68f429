"""Maps and levels that remember, state for the whole game, and players who return."""

import pytest

from gamefeatures import Actor
from shooter_core import Member

YARD, LANE = (f"/land/{name}?experience=land/story" for name in ("yard", "lane"))
TRAVELS = {
    "hard": {},
    "seamless": {"seamless": True},
    "by a transition map": {
        "seamless": True,
        "transition": "/land/cellar",
        "transition_seconds": 0.1,
    },
}


def go(farm, url, how=None):
    farm.game.travel(url, **TRAVELS[how or "hard"])
    farm.game.advance(ticks=6 if how == "by a transition map" else 0)
    assert url.startswith(farm.game.map)


def calendar(farm):
    return farm.game.game_state[farm.code.Calendar]


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("how", TRAVELS)
def test_a_map_is_as_the_players_left_it(farm, how, saved):
    world = farm.open(YARD).world
    farm.named("gate").destroy()
    farm.named("well").position = (9, 9)
    world.spawn(farm.scope, Actor, template="farm/hen").name = "hen"
    farm.game.advance(seconds=2)
    go(farm, LANE, how)
    assert farm.named("hen") is None
    farm.game.advance(seconds=20)
    if saved:
        farm.again()
    go(farm, YARD, how)
    crop, ids = farm.named("bean")[farm.code.Crop], [e.id for e in farm.game.world.actors()]
    assert (farm.named("gate"), farm.named("well").position) == (None, (9, 9))
    assert (farm.named("hen").speed, crop.waterings, farm.game.world.time) == (2, 1, 2)
    assert ([each.pawn.name for each in farm.game.players], len(set(ids))) == (["Ada"], len(ids))
    farm.game.advance(seconds=1)
    assert crop.waterings == 2


def test_without_remember_it_starts_afresh(farm):
    farm.open()
    farm.named("gate").destroy()
    go(farm, "/land/lane"), go(farm, "/land/yard")
    assert farm.named("gate")


def test_a_kept_actor_is_in_one_place_only(farm):
    farm.open(YARD)
    farm.named("gate").keep(farm.scope)
    go(farm, LANE, "seamless")
    farm.again()
    go(farm, YARD, "seamless")
    assert farm.named("gate").kept


def test_a_failed_travel_changes_no_memory(farm):
    farm.open(YARD)
    farm.named("gate").destroy()
    go(farm, LANE)
    with pytest.raises(Exception, match="nowhere"):
        farm.game.travel(f"{YARD}#nowhere")
    go(farm, YARD)
    assert farm.named("gate") is None


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("url", [YARD, "/land/yard"])
def test_a_streamed_level_is_as_the_players_left_it(farm, url, saved):
    def enter():
        visit = farm.game.world.scope.child()
        farm.game.world.levels.load(visit, "cellar")
        while "cellar" not in farm.game.world.levels:
            farm.game.advance(ticks=1)
        return visit

    farm.open(url)
    with enter():
        farm.named("rat").destroy()
        jar = farm.named("jar")
        jar.position, purse = (8, 8), jar.add(farm.scope, farm.code.Purse(held=farm.named("gate")))
        farm.game.world.after(farm.scope.child(until=jar.scope), 1, purse.earn)
        farm.game.advance(seconds=0.5)
    farm.game.advance(seconds=10)
    assert farm.named("jar") is None
    if saved:
        farm.again()
    enter()
    jar = farm.named("jar")
    if url != YARD:
        assert (jar.position, jar.components, bool(farm.named("rat"))) == ((3, 3), [], True)
        return
    (purse,) = jar.components
    assert (jar.position, farm.named("rat"), purse.held) == ((8, 8), None, farm.named("gate"))
    farm.game.advance(seconds=0.4)
    assert purse.coins == 0
    farm.game.advance(seconds=0.2)
    assert purse.coins == 1


def test_a_reload_keeps_a_remembered_levels_actors(farm):
    world = farm.open(YARD).world
    world.levels.load(world.scope, "cellar", now=True)
    jar = farm.named("jar")
    jar.position = (8, 8)
    farm.game.reload_map()
    farm.game.engine.features.reload("land")
    assert (farm.named("jar") is jar, jar.position) == (True, (8, 8))


@pytest.mark.parametrize("how", TRAVELS)
def test_a_component_can_outlast_every_travel(farm, how):
    farm.open(YARD)
    for day, url in enumerate((LANE, YARD, "/land/lane", YARD), 2):
        calendar(farm).day += 1
        go(farm, url, how)
        assert (calendar(farm).day, calendar(farm).first_seen) == (day, day)
        farm.again()


def test_it_outlasts_a_map_and_a_load_that_lack_its_feature(farm):
    farm.add_to("land/experiences/story.toml", '\nenable = ["farm"]')
    farm.open(YARD, enable=[])
    calendar(farm).day = 5
    go(farm, "/land/lane")
    assert "farm" not in farm.game.features
    farm.again(without=["farm"])
    go(farm, "/land/cellar")
    farm.again()
    go(farm, LANE)
    assert calendar(farm).day == 5


def test_one_that_play_added_to_a_player_travels_too(farm):
    farm.open().players[0].state.add(farm.scope, farm.code.Calendar(day=4))
    go(farm, "/land/lane")
    assert farm.game.players[0].state[farm.code.Calendar].day == 4


@pytest.mark.parametrize("saved", [False, True])
def test_a_player_with_an_identity_returns_as_they_were(farm, saved):
    bo = farm.open().add_player("Bo", local=False, identity="b/1")
    bo.pawn.position, bo.pawn[farm.code.Purse].coins = (6, 6), 3
    bo.pawn.abilities.apply(farm.scope, "farm/haste")
    farm.purse.held = bo
    farm.game.advance(seconds=1)
    farm.again() if saved else bo.destroy()
    farm.game.advance(seconds=10)
    stranger = farm.game.add_player("Bo", local=False, identity="c")
    assert (len(farm.game.players), stranger.pawn[farm.code.Purse].coins) == (2, 0)
    bo = farm.game.add_player("Bo", local=False, identity="b/1")
    assert (bo.pawn.position, bo.pawn[farm.code.Purse].coins) == ((6, 6), 3)
    assert ([e.remaining for e in bo.pawn.abilities.effects], farm.purse.held) == ([3], bo)
    assert [each.identity for each in farm.game.players] == ["", "c", "b/1"]


@pytest.mark.parametrize("first", ["farm", "player"])
def test_a_player_and_a_feature_that_are_both_away_return_in_either_order(farm, first):
    farm.open().add_player("Bo", local=False, identity="b").pawn[farm.code.Purse].coins = 3
    game = farm.again(disable=["farm"])
    if first == "farm":
        game.set_experience(enable=["farm"])
    game.add_player("Bo", local=False, identity="b")
    game = farm.again(enable=["farm"])
    assert game.add_player("Bo", local=False, identity="b").pawn[farm.code.Purse].coins == 3


def test_the_shooters_record_lasts_only_for_its_match(engine):
    def after_a_break(meanwhile):
        bo = game.add_player("Bo", local=False, identity="b")
        bo.state[Member].eliminations = 3
        bo.destroy()
        game.advance(ticks=1)
        meanwhile()
        bo = game.add_player("Bo", local=False, identity="b")
        count = bo.state[Member].eliminations
        bo.destroy()
        return count

    url = "/shooter_maps/warehouse?bots=0"
    game = engine.open(url)
    assert after_a_break(lambda: None) == 3
    assert after_a_break(lambda: game.travel(url, seamless=True)) == 0


def test_a_level_inside_a_level_is_remembered(farm):
    farm.add_to("land/maps/cellar.toml", 'levels = [{ map = "/land/lane" }]')
    world = farm.open(YARD).world
    with world.scope.child() as visit:
        world.levels.load(visit, "cellar", now=True)
        farm.named("sign").position = (8, 8)
    farm.game.advance(ticks=5)
    assert farm.named("sign") is None
    world.levels.load(world.scope, "cellar", now=True)
    assert farm.named("sign").position == (8, 8)


@pytest.mark.parametrize("way", ["in", "out"])
@pytest.mark.parametrize("interruption", ["save", "travel"])
def test_a_level_that_is_half_there_loses_nothing(farm, way, interruption):
    def jars():
        return [each for each in farm.game.world.actors() if each.name == "jar"]

    farm.edit("land/maps/cellar.toml", ("[{", "[" + '{ name = "jar" }, ' * 99 + "{"))
    world = farm.open(YARD).world
    with world.scope.child() as visit:
        world.levels.load(visit, "cellar", now=True)
        for jar in jars():
            jar.position = (8, 8)
    farm.game.advance(ticks=1)
    if way == "in":
        farm.game.advance(seconds=2)
        world.levels.load(world.scope, "cellar")
        while not jars():
            farm.game.advance(ticks=1)
    assert 0 < len(jars()) < 100
    farm.again() if interruption == "save" else (go(farm, LANE), go(farm, YARD))
    farm.game.world.levels.load(farm.game.world.scope, "cellar", now=True)
    assert [each.position for each in jars()] == [(8, 8)] * 100


def test_a_remembered_map_does_not_bring_back_a_lasting_component(farm):
    farm.edit("farm/feature.toml", ('"GameState"', '"Controller"'))
    farm.open(YARD).game_state.add(farm.scope, farm.code.Calendar())
    go(farm, LANE)
    farm.game.set_experience(disable=["farm"])
    farm.game.set_experience(enable=["farm"])
    go(farm, YARD)
    assert farm.game.game_state.components == []


def test_a_map_that_was_left_without_a_feature_does_not_turn_back_what_travels(farm):
    farm.open(YARD).players[0].state.add(farm.scope, farm.code.Calendar(day=2))
    calendar(farm).day = 2
    farm.again(without=["farm"])
    go(farm, LANE)
    farm.again()
    calendar(farm).day = farm.game.players[0].state[farm.code.Calendar].day = 3
    go(farm, YARD)
    assert (calendar(farm).day, farm.game.players[0].state[farm.code.Calendar].day) == (3, 3)
