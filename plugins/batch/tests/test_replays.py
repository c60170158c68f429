import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from gamefeatures import DataError, Engine, FeatureError
from gamefeatures.commands import Launch, game_command
from gamefeatures_batch import open_replay, record
from gamefeatures_saves import load, save

ARENA = "/shooter_maps/warehouse?bots=3?warm_up_seconds=0"
OLDER = "gamefeatures replay 1\nprecious"


def fumble(game, random, seconds):
    for _ in range(int(seconds * 10)):
        for player in (each for each in game.players if not each.bot):
            player.set_axis("Input.Move", (random.uniform(-1, 1), random.uniform(-1, 1)))
            for tag in ("Input.Weapon.Fire", "Input.Dash", "Input.Grenade"):
                random.choice((player.press, player.release))(tag)
        game.advance(ticks=6)


def played_again(path="game.replay", features=(), **arguments):
    with Engine() as engine:
        for feature in features:
            engine.features.register(feature)
        game = open_replay(engine, path, **arguments)
        while not game.ended:
            game.advance(ticks=100)
        return game.success, game.reason, game.ticks, game.state_hash()


@pytest.fixture
def recorded():
    """Three seconds of one person and three bots."""
    with Engine(seed=3) as engine:
        game = engine.open(ARENA)
        record(game, "game.replay")
        game.add_player("Ada")
        fumble(game, Random(1), 3)
        return game.state_hash()


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_all_that_a_host_does_is_played_again_in_another_process(cli, monkeypatch, hash_seed):
    random = Random(2)
    with Engine(seed=5, dedicated=hash_seed == "2") as engine:
        game = engine.open(
            f"{ARENA}?score_limit=1?post_game_seconds=0.5?rotation=warehouse,courtyard"
        )
        record(game, "game.replay", hash_every=7)
        ada = game.add_player("Ada")
        for step in (
            lambda: game.add_player("Bo", local=False),
            lambda: game.set_experience(enable=["parry"], options={"bots": "9"}),
            lambda: engine.features.activate("keycards", game.world),
            ada.destroy,
            *[lambda: None] * 6,
            lambda: (game.add_player("Cy"), game.set_experience("control_points")),
            lambda: game.travel(
                "/keycards/vault", seamless=True, transition="pads", transition_seconds=0.5
            ),
            lambda: game.travel("/shooter_maps/courtyard"),
        ):
            step()
            fumble(game, random, 1)
        expected = game.ticks, game.state_hash()
    monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
    result = cli("replay", "game.replay", "--json").json
    assert (result["ticks"], result["state_hash"]) == expected


def test_a_file_cut_anywhere_plays_up_to_the_cut(recorded):
    data = Path("game.replay").read_bytes()
    assert played_again() == (True, "", 180, recorded)
    for size in (len(data) - 3, len(data) - 400, len(data) // 2):
        Path("cut.replay").write_bytes(data[:size])
        success, reason, ticks, _ = played_again("cut.replay")
        assert (success, reason, 0 < ticks <= 180) == (
            True,
            f"The replay was cut short, after tick {ticks}.",
            True,
        )


def test_it_names_the_first_tick_that_differs(write, engine):
    code = """
        from gamefeatures import WorldAction
        class Roll(WorldAction):
            def add_to_world(self, world, scope):
                world.after(scope, 0.5, lambda: %s)
    """
    manifest = 'actions = [{ type = "dice:Roll" }]'
    game = engine.open(enable=[write("dice", manifest, code=code % "None")])
    with record(game, "game.replay", hash_every=1):
        game.advance(seconds=1)
    with Engine() as other:
        with pytest.raises(FeatureError, match='It needs "dice", which is not installed'):
            open_replay(other, "game.replay")
        other.features.register(
            write("dice", manifest, code=code % "world.random.random()", parent="changed")
        )
        game = open_replay(other, "game.replay")
        game.advance(seconds=1)
        assert (game.success, game.reason) == (
            False,
            "The game differs from the recording at tick 30. It still agreed at tick 29.",
        )


@pytest.mark.parametrize("seamless", [False, True])
@pytest.mark.parametrize("ticks_before", [0, 2])
def test_one_who_leaves_just_before_a_travel_stays_behind(game, seamless, ticks_before):
    with record(game, "game.replay"):
        ada, _ = game.add_player("Ada"), game.add_player("Bo")
        game.advance(ticks=2)
        ada.destroy()
        game.advance(ticks=ticks_before) if ticks_before else None
        game.travel("", seamless=seamless)
        game.advance(ticks=2)
    assert played_again() == (True, "", game.ticks, game.state_hash())


WALKER = """
    from dataclasses import dataclass
    from gamefeatures import Actor, WorldAction
    @dataclass
    class Counter(Actor):
        {field}: int = 0
    class Walk(WorldAction):
        def add_to_world(self, world, scope):
            def walk():
                world.game.players[0].pawn.position = ({x}, 0.0)
                world.spawn(scope, Counter)
                {then}
            world.after(scope, 0.1, walk)
            world.game.add_report(scope, lambda: {report})
"""
UPGRADE = '"walker" was 1.0, and is 1.1 here.'


@pytest.mark.parametrize(
    ("version", "edit", "ending"),
    [
        ("1.1", {}, (True, 12, "")),
        ("1.1", {"report": {"laps": 1, "new": 2}}, (True, 12, "")),
        ("1.0", {"field": "b"}, (False, 8, "at tick 8. It still agreed at tick 4.")),
        ("1.1", {"field": "b"}, (True, 12, f"is verified only up to tick 4. {UPGRADE}")),
        ("1.1", {"x": 2.0}, (False, 8, f"positions. It still agreed at tick 4. {UPGRADE}")),
        ("1.1", {"report": {"laps": 2}}, (False, 4, '"laps" in the report of walker.')),
        ("1.1", {"then": "world.game.end()"}, (False, 6, "ended at tick 6, too early.")),
    ],
)
def test_an_upgrade_may_rename_but_not_change_the_match(write, engine, version, edit, ending):
    def walker(version, parent, **edit):
        code = WALKER.format(**{"field": "a", "x": 1.0, "then": "", "report": {"laps": 1}} | edit)
        manifest = f'version = "{version}"\nactions = [{{ type = "walker:Walk" }}]'
        files = {"pawns/hero.toml": "", "experiences/walk.toml": 'pawn = "walker/hero"'}
        return write("walker", manifest, files, code=code, parent=parent)

    game = engine.open(enable=[walker("1.0", "old")], experience="walker/walk")
    with record(game, "game.replay", hash_every=4):
        game.add_player("Ada")
        game.advance(ticks=12)
    engine.close()
    success, reason, ticks, _ = played_again(features=[walker(version, "new", **edit)])
    assert (success, ticks, bool(reason)) == (*ending[:2], bool(ending[2]))
    assert ending[2] in reason


def test_a_replay_plays_though_a_data_file_has_changed(cli, write):
    mod = write("mod", files={"effects/damp.toml": "duration = 1"})
    cli("run", "", "--enable", mod, "--seconds", 0.1, "--record", "game.replay")
    Path(mod, "effects/damp.toml").write_text("duration = 2")
    said = cli("replay", "game.replay", "--enable", mod).stderr
    assert 'The data files of "mod" have changed' in said


def test_a_full_disk_leaves_the_old_file_or_a_replay_that_plays(cli):
    Path("game.replay").write_text(OLDER)
    run = "run", "", "--seconds", 5, "--record", "game.replay", "--hash-every", 1
    assert "is not written" in cli(*run, disk=20).stderr
    assert [each.read_text() for each in Path().iterdir()] == [OLDER]
    whole_to = int(re.search(r"whole only to tick (\d+)", cli(*run, disk=2000).stderr)[1])
    assert played_again()[:3] == (
        True,
        f"The replay was cut short, after tick {whole_to}.",
        whole_to,
    )


def test_ctrl_c_inside_a_tick_leaves_a_replay_that_plays(game, scope):
    def interrupt():
        game.world.random.random()
        raise KeyboardInterrupt

    with record(game, "game.replay", hash_every=4):
        game.world.after(scope, 0.1, interrupt)
        with pytest.raises(KeyboardInterrupt):
            game.advance(ticks=9)
    assert played_again()[:3] == (True, "", 6)


def test_what_could_not_be_written_is_refused_before_the_game(engine, game):
    Path("game.replay").write_text(OLDER)
    with pytest.raises(DataError, match="too large for 64 bits"):
        record(engine.open(seed=2**70), "game.replay")
    Path("game.replay").chmod(0o444)
    with pytest.raises(DataError, match="read-only"):
        record(game, "game.replay")


def test_a_loose_map_is_read_only_from_where_the_user_says(cli):
    Path("room.toml").write_text("")
    played = cli("run", "room.toml", "--seconds", 1, "--record", "game.replay", "--json").json
    assert "loose file room.toml" in cli("replay", "game.replay", status=2).stderr
    assert (
        cli("replay", "game.replay", "--map", "room.toml", "--json").json["state_hash"]
        == played["state_hash"]
    )


def test_a_run_that_fails_to_start_leaves_the_file_alone(cli):
    Path("game.replay").write_text(OLDER)
    cli("run", "nowhere", "--record", "game.replay", status=2)
    cli("serve", ARENA, "--transport", "pigeon", "--record", "game.replay", status=2)
    assert Path("game.replay").read_text() == OLDER


@pytest.mark.parametrize("name", ["room.toml", "notes.txt", "link.replay"])
def test_a_recording_replaces_only_a_replay(cli, game, name):
    texts = {"room.toml": "", "notes.txt": "My notes"}
    for each, text in texts.items():
        Path(each).write_text(text)
    Path("link.replay").hardlink_to("notes.txt")
    assert "is not a replay" in cli("run", "room.toml", "--record", name, status=2).stderr
    with pytest.raises(DataError, match="is not a replay"):
        record(game, name)
    assert {each: Path(each).read_text() for each in texts} == texts


def test_the_replay_that_is_watched_is_not_recorded_over(cli):
    Path("game.replay").write_text(OLDER)
    done = cli("play", "--record", "game.replay", "--replay", "./game.replay", status=2)
    assert ("is being read" in done.stderr, Path("game.replay").read_text()) == (True, OLDER)


def test_each_game_of_one_command_keeps_its_replay(engine):
    @game_command()
    def play(launch):
        for ticks in (1, 2, 3):
            game = launch.open()
            replace(launch, options=dict(launch.options)).begin(game)
            game.advance(ticks=ticks)
            game.close()

    Path("game-2.replay").write_text(OLDER)
    play.main(["", "--record", "game.replay"], obj=engine, standalone_mode=False)
    assert [played_again(f"game{n}.replay")[2] for n in ("", "-3", "-4")] == [1, 2, 3]
    assert Path("game-2.replay").read_text() == OLDER


def test_a_replay_holds_none_of_the_users_folders_and_no_password(engine, write, tmp_path):
    room = tmp_path / "hideout" / "room.toml"
    room.parent.mkdir()
    room.write_text("")
    mod = write("mod", 'settings = { notes = "", next = "" }')
    url = f"{room}?notes={room.parent / 'notes.txt'}?next=hall%3Fpassword%3Dsesame"
    game = engine.open(url, enable=[mod])
    with record(game, "game.replay"):
        game.advance(ticks=2)
        game.set_experience(enable=[mod], options={"notes": str(room)})
        game.advance(ticks=2)
    data = Path("game.replay").read_bytes()
    assert [word for word in (tmp_path.name, "hideout", "sesame") if word.encode() in data] == []
    again = open_replay(engine, "game.replay", loose_map=str(room))
    again.advance(ticks=9)
    assert (again.success, again.state_hash()) == (True, game.state_hash())


def test_play_watches_a_replay(recorded, cli, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert (
        cli("play", "--replay", "game.replay", "--seconds", 9, "--json").json["state_hash"]
        == recorded
    )


def test_a_game_from_a_save_is_not_recorded(cli, engine, caplog):
    save(engine.open(""), "game.save")
    for order in (1, -1):
        options = ["--load=game.save", "--record=game.replay"][::order]
        assert "Leave out --record or --load" in cli("run", *options, status=2).stderr
    game = load(engine, "game.save")
    with pytest.raises(DataError, match="from a save cannot be recorded"):
        record(game, "game.replay")
    # As the window does with a game that its menu has loaded.
    engine.features.load("batch")
    Launch(engine, options={"record": iter([Path("game.replay")]), "hash_every": 1}).begin(game)
    game.advance(ticks=2)
    assert ("played without a replay" in caplog.text, Path("game.replay").exists()) == (True, False)


def test_a_served_game_is_recorded_with_its_clients(cli):
    command = [
        sys.executable,
        "-m",
        "gamefeatures",
        "serve",
        ARENA,
        "--port",
        "0",
        "--record",
        "game.replay",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            cli("run", f"{server.stderr.readline().split()[-1]}?name=Ada", "--seconds", 2)
        finally:
            server.kill()
    success, reason, ticks, _ = played_again()
    assert (success, "cut short" in reason, ticks >= 60) == (True, True, True)
    assert b"Ada" in Path("game.replay").read_bytes()
