import os
from pathlib import Path

import pytest

from gamefeatures import Actor, DataChanged, Engine, FeatureError, Pawn

COUNTER = """
    from dataclasses import dataclass
    from gamefeatures import Component

    @dataclass
    class Counter(Component):
        step: int = 1
        count: int = 0

        def tick(self, dt):
            self.count += self.step * %s
"""
ADD = '{ type = "AddComponents", to = "Pawn", components = ["live:Counter"] }'


def edit(path, old, new):
    """An edit that keeps the time, and mostly the size, as one within a second does."""
    path = Path("mods", path)
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def counter(player):
    return next(each for each in player.pawn.components if type(each).__name__ == "Counter")


@pytest.fixture
def game(engine, add):
    return engine.open(enable=[add("live", actions=[ADD], code=COUNTER % 1), add("other")])


def test_new_code_takes_over_with_the_old_state_and_the_new_declarations(engine, game, player, log):
    game.advance(ticks=3)
    edit("live/__init__.py", "* 1", "* 5")
    edit("live/__init__.py", "step: int = 1", "step: int = 2")
    engine.features.reload("live")
    game.advance(ticks=1)
    assert (counter(player).count, log[2:]) == (3 + 10, ["-live", "+live"])


def test_dependents_leases_and_every_world_follow(engine, add, game, log):
    code = "import kit, live\nkit.log.append(live.Counter)"
    second = engine.open()
    engine.features.activate(add("user", 'requires = ["live"]', code=code), second.world)
    first = log[-3]
    log.clear()
    engine.features.reload("live")
    assert log[0] is not first
    assert log[1:] == ["-live", "-user", "-live", "+live", "+live", "+user"]
    assert (game.features, second.features) == (["live", "other"], ["live", "user"])


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        ("__init__.py", "class", "clash", "SyntaxError"),
        ("feature.toml", "live:Counter", "live:Count", 'live has no "Count"'),
        ("feature.toml", "actions", "actoins", 'Did you mean "actions"'),
        ("feature.toml", "] }]", '] }, { type = "kit:Boom" }]', "out of fuel"),
        ("feature.toml", "actions", 'requires = ["absent"]\nactions', "absent"),
    ],
)
def test_a_broken_version_leaves_the_old_one_running(engine, game, player, path, old, new, cause):
    game.advance(ticks=3)
    ledger = game.world.ledger()
    edit(f"live/{path}", old, new)
    with pytest.raises(FeatureError, match=f'(?s)"live" cannot be reloaded.*{cause}'):
        engine.features.reload("live")
    game.advance(ticks=1)
    assert (counter(player).count, game.world.ledger(), game.world.faults) == (4, ledger, [])
    edit(f"live/{path}", new, old)
    engine.features.reload("live")
    assert counter(player).count == 4


def test_a_reload_inside_a_tick_waits_for_its_end(engine, game, log):
    game.world.after(game.world.scope, 0, lambda: log.append(engine.features.reload("live").done))
    game.advance(ticks=1)
    assert log[2:] == [False, "-live", "+live"]


def test_it_is_refused_while_another_engine_uses_the_code(engine, game):
    with Engine() as other:
        other.features.load("mods/live")
        with pytest.raises(FeatureError, match="another engine in this process is using live"):
            engine.features.reload("live")
    engine.features.reload("live")


def test_changed_data_alone_runs_no_action_again(engine, add, log):
    files = {
        "pawns/hero.toml": 'components = [{ type = "live:Counter", step = 1 }]',
        "experiences/x.toml": 'pawn = "live/hero"',
    }
    game = engine.open(experience=f"{add('live', code=COUNTER % 1, files=files)}/x")
    player = game.add_player("Ada")
    game.world.on(game.world.scope, DataChanged, log.append)
    game.advance(ticks=3)
    edit("live/pawns/hero.toml", "= 1", "= 7")
    engine.features.reload("live", ["pawns/hero.toml"])
    game.advance(ticks=1)
    assert (counter(player).count, log) == (10, ["+live", DataChanged("live/hero")])
    edit("live/pawns/hero.toml", "step", "stop")
    with pytest.raises(FeatureError, match="unknown key"):
        engine.features.reload("live", ["pawns/hero.toml"])
    game.respawn(player)
    assert counter(player).step == 7


def test_a_map_is_made_again_around_the_players(engine, add):
    rock = 'actors = [{ name = "rock", position = [1, 1] }]'
    Path("mods").mkdir()
    Path("mods/loose.toml").write_text(rock)
    game = engine.open(f"/{add('land', files={'maps/field.toml': rock})}/field")
    loose, pawn = engine.open("mods/loose.toml"), game.add_player("Ada").pawn
    for path in ("land/maps/field.toml", "loose.toml"):
        edit(path, "1, 1", "2, 2")
    engine.features.reload("land")
    loose.reload_map()
    for each in (game, loose):
        assert [a.position for a in each.world.actors(Actor) if a.name == "rock"] == [(2, 2)]
    assert game.world.actors(Pawn) == [pawn]


@pytest.mark.parametrize("changed", [None, ["pawns/hero.toml"]])
def test_a_folder_of_data_can_get_its_first_code(engine, write, changed):
    files = {"pawns/hero.toml": "", "experiences/x.toml": 'pawn = "live/hero"'}
    game = engine.open(experience="live/x", enable=[write("live", files=files)])
    player = game.add_player("Ada")
    code = {"count.py": COUNTER % 1, "pawns/hero.toml": 'components = ["live.count:Counter"]'}
    write("live", files=code)
    engine.features.reload("live", changed)
    game.advance(ticks=2)
    edit("live/count.py", "* 1", "* 5")
    engine.features.reload("live")
    game.advance(ticks=1)
    assert counter(player).count == 7


def test_a_feature_that_failed_for_want_of_code_loads_once_it_has_some(engine, write):
    with pytest.raises(FeatureError, match="No module named 'live'"):
        engine.features.load(write("live", f"actions = [{ADD}]"))
    write("live", f"actions = [{ADD}]", code=COUNTER % 1)
    assert counter(engine.open(enable=["live"]).add_player("Ada")).count == 0


def test_a_game_follows_the_experience_that_its_map_now_names(engine, add):
    files = {"maps/field.toml": "# none", "experiences/x.toml": "", "experiences/y.toml": ""}
    url = f"/{add('land', files=files)}/field"
    game, chosen, changes = engine.open(url), engine.open(url, experience="land/y"), []
    game.on_change(game.scope, changes.append)
    edit("land/maps/field.toml", "# none", 'experience = "land/x"')
    engine.features.reload("land")
    assert (game.experience, chosen.experience) == ("land/x", "land/y")
    chosen.repeat(*changes)
    assert chosen.experience == "land/x"
