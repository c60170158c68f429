import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from gamefeatures import DataError, Engine, FeatureError
from gamefeatures_batch import open_replay, record

ARENA = "/shooter_maps/warehouse?bots=3?warm_up_seconds=0"


def fumble(game, random, seconds):
    for _ in range(int(seconds * 10)):
        for player in (each for each in game.players if not each.bot):
            player.set_axis("Input.Move", (random.uniform(-1, 1), random.uniform(-1, 1)))
            for tag in ("Input.Weapon.Fire", "Input.Dash", "Input.Grenade"):
                random.choice((player.press, player.release))(tag)
        game.advance(ticks=6)


def played_again(path="game.replay", **arguments):
    with Engine() as engine:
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
                world.after(scope, %s, world.random.random)
    """
    manifest = 'actions = [{ type = "dice:Roll" }]'
    game = engine.open(enable=[write("dice", manifest, code=code % 9)])
    with record(game, "game.replay", hash_every=1):
        game.advance(seconds=1)
    with Engine() as other:
        with pytest.raises(FeatureError, match='It needs "dice", which is not installed'):
            open_replay(other, "game.replay")
        other.features.register(write("dice", manifest, code=code % 0.5, parent="changed"))
        game = open_replay(other, "game.replay")
        game.advance(seconds=1)
        assert (game.success, game.reason) == (
            False,
            "The game differs from the recording at tick 30. It still agreed at tick 29.",
        )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK", "not a replay"),
        (b"gamefeatures replay 2\n", "format 2"),
        (b"gamefeatures replay 1\n", "before its game began"),
        (b"gamefeatures replay 1\n\xff\xff\xff\xff", "larger than"),
    ],
)
def test_what_is_no_replay_says_so(engine, data, cause):
    Path("x").write_bytes(data)
    with pytest.raises(DataError, match=cause):
        open_replay(engine, "x")


def test_a_loose_map_is_read_only_from_where_the_user_says(cli):
    Path("room.toml").write_text("")
    played = cli("run", "room.toml", "--seconds", 1, "--record", "game.replay", "--json").json
    assert "loose file room.toml" in cli("replay", "game.replay", status=2).stderr
    assert (
        cli("replay", "game.replay", "--map", "room.toml", "--json").json["state_hash"]
        == played["state_hash"]
    )


def test_a_run_that_fails_to_start_leaves_the_file_alone(cli):
    Path("game.replay").write_text("precious")
    cli("run", "nowhere", "--record", "game.replay", status=2)
    cli("serve", ARENA, "--transport", "pigeon", "--record", "game.replay", status=2)
    assert Path("game.replay").read_text() == "precious"


def test_play_watches_a_replay(recorded, cli, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert (
        cli("play", "--replay", "game.replay", "--seconds", 9, "--json").json["state_hash"]
        == recorded
    )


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
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            cli("run", f"{server.stderr.readline().split()[-1]}?name=Ada", "--seconds", 2)
        finally:
            server.kill()
    success, reason, ticks, _ = played_again()
    assert (success, "cut short" in reason, ticks > 120) == (True, True, True)
    assert b"Ada" in Path("game.replay").read_bytes()
