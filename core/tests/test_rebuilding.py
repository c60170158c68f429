"""What is declared is built again, and what play changed is kept."""

import asyncio
import gc
import sys
import weakref
from pathlib import Path

import msgspec
import pytest

from gamefeatures import (
    Actor,
    Component,
    DataError,
    Engine,
    FeatureError,
    GameFeaturesError,
    Restored,
    Scope,
)

CODE = """
    import enum, os
    from dataclasses import dataclass
    from gamefeatures import Actor, Component, WorldAction

    class Heat(enum.Enum):
        COLD, HOT = 1, 2

    @dataclass
    class Kettle(Component):
        size: int = 1
        heat: Heat = Heat.COLD
        boils: int = 0

        def begin_play(self, scope):
            self.world.after(scope, 1, self.boil)

        def boil(self):
            self.heat, self.boils = Heat.HOT, self.boils + 1

    class Read(WorldAction):
        def add_to_world(self, world, scope):
            assert not os.path.exists("broken")
"""
KETTLES = '{ type = "SpawnActors", actors = [%s] }' % ", ".join(  # noqa: UP031
    f'{{ position = [{x}, 0], components = ["tea:Kettle"] }}' for x in range(3)
)


def tea():
    return sys.modules["tea"]


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


@pytest.fixture
def game(engine, add):
    return engine.open(enable=[add("tea", actions=[KETTLES, '{ type = "tea:Read" }'], code=CODE)])


def test_each_actor_keeps_its_own_fields_object_and_id_through_a_reload(engine, game, world):
    first, second, third = world.actors(tea().Kettle)
    first.destroy()
    second[tea().Kettle].size, third.position = 20, (5, 5)
    edit("mods/tea/__init__.py", "size: int = 1", "size: int = 2")
    edit("mods/tea/feature.toml", ", 0]", ", 8]")
    engine.features.reload("tea")
    kettles = [(a, a.id, a.position, a[tea().Kettle].size) for a in world.actors(tea().Kettle)]
    assert kettles == [(second, 4, (1, 8), 20), (third, 5, (5, 5), 2)]


def test_a_timer_keeps_its_time_and_one_that_has_fired_stays_fired(engine, game, world):
    for ticks, boils in ((59, 0), (1, 1), (90, 1)):
        engine.features.reload("tea")
        game.advance(ticks=ticks)
        assert {each[tea().Kettle].boils for each in world.actors(tea().Kettle)} == {boils}


def test_all_that_holds_the_old_code_takes_the_new_and_the_old_goes(engine, game, world, player):
    spawned = world.spawn(world.scope, Actor, tea().Kettle(size=7))
    player.pawn.add(world.scope, tea().Kettle(size=8))
    game.advance(seconds=1)
    old = [weakref.ref(tea().Kettle), weakref.ref(tea().Heat)]
    engine.features.reload("tea")
    kettles = [each[tea().Kettle] for each in (spawned, player.pawn)]
    assert kettles == [tea().Kettle(size, tea().Heat.HOT, 1) for size in (7, 8)]
    gc.collect()
    assert [each() for each in old] == [None, None]


def test_a_loose_maps_actor_is_rebuilt_only_if_it_has_the_reloaded_code(engine, game, log):
    Path("a.toml").write_text('actors = [{ name = "tea:pot" }]')
    Path("b.toml").write_text('actors = [{ components = ["tea:Kettle"] }]')
    plain, brewing = (engine.open(f"{name}.toml").world.actors()[-1] for name in "ab")
    plain.scope.defer(lambda: log.append("rebuilt"))
    engine.features.reload("tea")
    assert ("rebuilt" in log, tea().Kettle in brewing) == (False, True)


def test_a_streamed_level_is_as_play_left_it_after_its_map_is_reloaded(engine, add):
    files = {
        "maps/home.toml": 'levels = [{ map = "/house/cellar", load = "code" }]',
        "maps/cellar.toml": 'actors = [{ name = "barrel" }, { name = "crate" }]',
    }
    game = engine.open(f"/{add('house', files=files)}/home")
    visit = game.world.scope.child()
    game.world.levels.load(visit, "cellar", now=True)
    barrel, crate = (each for each in game.world.actors() if each.level == "cellar")
    barrel.destroy()
    crate.position = (4, 4)
    engine.features.reload("house")
    game.advance(seconds=2)
    assert (barrel.alive, crate.alive, crate.position) == (False, True, (4, 4))
    visit.close()
    game.advance(seconds=1)
    assert not crate.alive


def test_a_reload_that_loses_a_feature_says_so(engine, game, world):
    Path("broken").touch()
    with pytest.raises(FeatureError, match="tea could not be put back"):
        engine.features.reload("tea")
    assert (game.features, [each.feature for each in world.faults]) == ([], ["tea"])


def test_a_patch_keeps_what_play_did_to_a_pawn(engine, add):
    files = {
        "pawns/cook.toml": 'components = ["tea:Kettle"]',
        "experiences/x.toml": 'pawn = "tea/cook"',
    }
    game = engine.open(experience=f"{add('tea', code=CODE, files=files)}/x")
    pawn = game.add_player("Ada").pawn
    game.advance(seconds=1)
    pawn.position = (4, 4)
    with engine.features.activate(add("big", 'patches."tea/cook".components.0.size = 9')):
        game.advance(seconds=2)
        assert (pawn.position, pawn[tea().Kettle]) == ((4, 4), tea().Kettle(9, tea().Heat.HOT, 1))
    assert (game.players[0].pawn, pawn[tea().Kettle].size) == (pawn, 1)


def test_a_users_patch_is_shared_unless_it_names_code(engine, add):
    add("tea", code=CODE, files={"actors/sign.toml": ""})
    for patch, shared in (('name = "Level 1: a cave"', 1), ('components = ["tea:Kettle"]', 0)):
        Path("gamefeatures.toml").write_text(f'patches."tea/sign".{patch}')
        setup = engine.open(enable=["tea"]).setup
        assert len(setup.patches) == shared
    hostile = (("tea/sign", {"type": "this:s"}),)
    with pytest.raises(DataError, match="may not patch"):
        engine.open(setup=msgspec.structs.replace(setup, patches=hostile))
    assert "this" not in sys.modules


def test_a_travel_and_a_change_in_one_tick_both_happen_and_both_are_told(engine, add, log):
    game, changes = engine.open(), []
    add("land", files={"maps/field.toml": ""})
    game.on_change(game.scope, changes.append)
    game.world.after(game.world.scope, 0, lambda: game.travel("/land/field"))
    game.world.after(game.world.scope, 0, lambda: game.set_experience(enable=[add("mod")]))
    game.advance(ticks=1)
    told = [(each.travel, [f.name for f in each.setup.features]) for each in changes]
    assert told == [("hard", ["land"]), (None, ["land", "mod"])]


def test_an_endless_chain_of_travels_is_a_fault(engine, add):
    code = """
        from gamefeatures import WorldAction
        class Leave(WorldAction):
            def add_to_world(self, world, scope):
                world.game.travel("")
    """
    game = engine.open(enable=[add("restless", actions=['{ type = "restless:Leave" }'], code=code)])
    game.advance(ticks=1)
    assert [each.feature for each in game.world.faults] == ["restless"]


def test_a_dependent_does_not_bring_a_disabled_feature_along(engine, add):
    game = engine.open(disable=[add("engines")])
    with pytest.raises(FeatureError, match=r'trucks requires "engines".*disables'):
        engine.features.activate(add("trucks", 'requires = ["engines"]'), game.world)
    assert game.features == []


def test_a_cancellation_is_a_fault(game, world):
    def cancel():
        raise asyncio.CancelledError

    world.after(world.scope, 0, cancel)
    game.advance(ticks=1)
    assert len(world.faults) == 1


def test_the_game_state_cannot_be_kept(game, world):
    with pytest.raises(GameFeaturesError, match="cannot be kept"):
        game.game_state.keep(world.scope)


def test_an_unregistered_features_data_is_gone(engine, add, world):
    world.data(f"{add('shop', files={'actors/sign.toml': ''})}/sign")
    engine.features.unregister("shop")
    with pytest.raises(DataError, match="shop"):
        world.data("shop/sign")


def test_a_features_error_keeps_no_world_alive(write, log):
    with Engine() as engine:
        game = engine.open()
        with pytest.raises(FeatureError):
            engine.features.activate(write("bad", 'actions = [{ type = "kit:Boom" }]'), game.world)
        world = weakref.ref(game.world)
        game.close()
        del game
        gc.collect()
        assert (world(), "out of fuel" in str(engine.features["bad"].error)) == (None, True)


def test_the_check_finds_an_assignment_and_points_to_override(write):
    from gamefeatures.testing import check_feature

    pawns = '{ type = "AddComponents", to = "Pawn", components = ["tea:Kettle"] }'
    base = write("tea", f"actions = [{pawns}]", code=CODE)
    code = """
        import tea
        from gamefeatures import WorldAction
        class Grow(WorldAction):
            def add_to_world(self, world, scope):
                world.each(scope, tea.Kettle, lambda actor, life: %s)
    """
    ways = (
        'setattr(actor[tea.Kettle], "size", 3)',
        "world.override(life, actor[tea.Kettle], size=3)",
    )
    found = []
    for name, way in zip(("bad", "good"), ways, strict=True):
        manifest = f'requires = ["tea"]\nactions = [{{ type = "{name}:Grow" }}]'
        found.append(
            check_feature(write(name, manifest, code=code % way), beside=[base], seconds=0)
        )
    assert (len(found[0]), found[1]) == (1, [])
    assert "Kettle.size from 1 to 3" in found[0][0].message
    assert "world.override" in found[0][0].message


OVEN = """
    from dataclasses import dataclass
    from gamefeatures import Component, WorldAction

    @dataclass
    class Oven(Component):
        done_at: float | None = 1.0
        loaves: int = 0

        def begin_play(self, scope):
            self.scope = scope
            if self.done_at is not None:
                self.bake(self.done_at)

        def bake(self, until):
            self.done_at = until
            self.world.at(self.scope, until, self.finish)

        def finish(self):
            self.done_at, self.loaves = None, self.loaves + 1

    class Hire(WorldAction):
        def add_to_world(self, world, scope):
            world.game.add_player("Baker", bot=True, scope=scope)
"""


@pytest.fixture
def bakery(engine, add):
    ovens = '{ type = "AddComponents", to = "GameState", components = ["bakery:Oven"] }'
    return engine.open(
        enable=[add("bakery", actions=[ovens, '{ type = "bakery:Hire" }'], code=OVEN)]
    )


def test_a_timer_that_begin_play_derives_from_a_field_leaves_the_state_as_it_was(engine, bakery):
    bakery.advance(seconds=1)
    bakery.game_state[sys.modules["bakery"].Oven].bake(2.0)
    before = bakery.state_hash()
    engine.features.reload("bakery")
    assert bakery.state_hash() == before
    bakery.advance(seconds=2)
    assert bakery.game_state[sys.modules["bakery"].Oven].loaves == 2


def test_a_declared_player_who_left_and_joined_again_is_there_once_after_a_reload(engine, bakery):
    bakery.players[0].destroy()
    baker = bakery.add_player("Baker", bot=True, scope=bakery.world.scope_of("bakery"))
    before = bakery.state_hash()
    engine.features.reload("bakery")
    assert (bakery.players, bakery.state_hash()) == ([baker], before)


def test_restored_is_sent_once_fields_and_the_order_of_components_are_back(engine, bakery):
    world, state, seen = bakery.world, bakery.game_state, []
    state.add(world.scope, Component())
    bakery.advance(seconds=1)
    world.on(world.scope, Restored, lambda _: seen.append(state.components[0].loaves))
    engine.features.reload("bakery")
    assert seen == [1]


def test_a_reloaded_reader_reads_its_map_with_the_new_code(engine, write):
    code = """
        from gamefeatures import MapData, hookimpl

        @hookimpl
        def gamefeatures_read_map(file):
            return MapData(free_spot=(1, 1))
    """
    manifest = 'hooks = "caves"\nprovides.map_extensions = [".txt"]'
    folder = write("caves", manifest, files={"__init__.py": code, "maps/cave.txt": ""})
    engine.features.register(folder)
    game = engine.open("/caves/cave")
    edit(Path(folder, "__init__.py"), "(1, 1)", "(20, 20)")
    engine.features.reload("caves")
    assert game.add_player("Ada").pawn.position == (20, 20)


@pytest.fixture
def refuse(engine, game, add, log):
    """Return a function that has a feature do something to the world, and then fail."""
    code = """
        from gamefeatures import WorldAction

        class Meddle(WorldAction):
            def add_to_world(self, world, scope):
                world.emit(scope)
                raise RuntimeError("no")
    """
    name = add("meddler", actions=['{ type = "meddler:Meddle" }'], code=code)

    def refuse(meddle):
        with game.world.scope.child() as listening:
            game.world.on(listening, Scope, meddle)
            with pytest.raises(FeatureError):
                engine.features.activate(name, game.world)

    return refuse


def test_what_a_refused_feature_asked_for_is_called_off(engine, game, world, add, refuse):
    other, features = add("other"), game.features
    refuse(lambda scope: game.travel(""))
    refuse(lambda scope: game.set_experience(enable=[other]))
    refuse(lambda scope: engine.features.activate(other, world))
    refuse(lambda scope: game.end(success=False, reason="no"))
    refuse(lambda scope: game.close())
    game.advance(ticks=1)
    assert (game.world, game.features, game.ticks) == (world, features, 1)
    assert (game.ended, game.success, game.reason) == (False, True, "")


def test_a_lease_that_a_refused_feature_closed_is_released(engine, game, world, add, refuse):
    lease = engine.features.activate(add("other"), world)
    refuse(lambda scope: lease.close())
    assert "other" not in game.features


def test_what_play_attached_stays_attached(engine, game, world, refuse):
    first, second, _ = world.actors(tea().Kettle)
    first.attach(world.scope, second, (0, 1))
    before = game.state_hash()
    engine.features.reload("tea")
    refuse(lambda scope: second.destroy())
    refuse(lambda scope: (first.attach(scope, game.game_state), second.attach(world.scope, first)))
    assert (game.state_hash(), second.parent) == (before, None)
    second.position = (7, 7)
    assert first.position == (7, 8)


def test_a_declared_attachment_that_play_ended_stays_ended(engine, add):
    code = """
        from gamefeatures import Actor, WorldAction

        class Couple(WorldAction):
            def add_to_world(self, world, scope):
                train = world.spawn(scope, Actor)
                for _ in range(3):
                    world.spawn(scope, Actor).attach(scope, train)
    """
    game = engine.open(enable=[add("rail", actions=['{ type = "rail:Couple" }'], code=code)])
    train, *wagons = game.world.actors()[-4:]
    wagons[1].attach(game.world.scope, wagons[0])
    with game.world.scope.child() as shunting:
        wagons[2].attach(shunting, wagons[0])
    for _ in range(2):
        engine.features.reload("rail")
        assert [each.parent for each in wagons] == [train, wagons[0], None]


def test_a_refused_change_leaves_plays_value_or_the_override_showing(game, world, refuse):
    kettles = [each[tea().Kettle] for each in world.actors(tea().Kettle)[:2]]
    for each in kettles:
        world.override(world.scope, each, size=9)
    kettles[0].size = 8
    refuse(lambda scope: [setattr(each, "size", 1) for each in kettles])
    assert [each.size for each in kettles] == [8, 9]


def test_a_component_whose_new_field_has_no_value_is_not_half_made(engine, game, world, player):
    player.pawn.add(world.scope, tea().Kettle())
    edit("mods/tea/feature.toml", KETTLES + ",", "")
    edit("mods/tea/__init__.py", "size: int = 1", "spout: int\n    size: int = 1")
    engine.features.reload("tea")
    assert tea().Kettle not in player.pawn
    assert '"spout"' in world.faults.pop().message


def test_a_position_in_whole_numbers_comes_back_as_it_was(game, player, refuse):
    player.pawn.position = (0, 0)
    before = game.state_hash()
    refuse(lambda scope: player.pawn.destroy())
    assert game.state_hash() == before
