import os
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner

from gamefeatures import DataError
from gamefeatures.cli.main import gamefeatures
from gamefeatures.game.engine import core_of
from gamefeatures.kernel.base.files import write_atomically

PROJECT = Path("gamefeatures.toml")
CHATTY = """
    from gamefeatures import WorldAction
    print("noise on import")

    class Chat(WorldAction):
        fail: bool = False

        def add_to_world(self, world, scope):
            print("noise in the game")
            world.game.add_report(scope, lambda: {"roll": roll, "keys": {(1, 2): {3}}})
            roll = world.random.randrange(10**9)
            if self.fail:
                world.after(scope, 0.5, lambda: 1 / 0)
"""


@pytest.fixture(autouse=True)
def _arena(write):
    files = {
        "maps/yard.toml": 'experience = "arena/duel"',
        "experiences/duel.toml": 'title = "Duel"\nsettings.arena.rounds = 5',
    }
    manifest = 'settings.rounds = 3\nactions = [{ type = "arena:Chat" }]'
    write("arena", manifest, files, CHATTY)
    write("extra", 'requires = ["arena"]\npatches."arena/settings".rounds = 4')
    PROJECT.write_text('# Mine.\nfeatures = ["mods/arena", "mods/extra"] # Keep these.\n')


def test_run_prints_one_json_value_whatever_plugins_print(cli):
    result = cli("run", "yard?name=Bo", "--seconds", 0.5, "--players", 2, "--json").json
    assert (result["map"], result["experience"], result["ticks"]) == (
        "/arena/yard",
        "arena/duel",
        30,
    )
    assert [player["name"] for player in result["players"]] == ["Bo", "Player 2"]
    assert (result["features"], result["faults"]) == (["arena"], [])
    assert result["reports"]["arena"]["keys"] == {"(1, 2)": [3]}


def test_run_repeats_for_a_seed_under_any_hash_seed(cli, monkeypatch):
    def play(seed, hash_seed):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        return cli("run", "yard", "--seconds", 1, "--seed", seed, "--json").json

    first = play(1, "1")
    assert first == play(1, "2")
    assert first["state_hash"] != play(2, "1")["state_hash"]


def test_a_fault_exits_1_and_verbose_shows_the_log(cli, write):
    url = write("gremlin", 'actions = [{ type = "arena:Chat", fail = true }]')
    done = cli("run", "yard", "--enable", url, "--seconds", 1, "-v", status=1)
    assert "gremlin" in done.stdout
    assert "ZeroDivisionError" in done.stdout
    assert "arena: active" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "/arena/yrad"], 'Did you mean "arena/yard"'),
        (["run", "yard?round=2"], 'Did you mean "rounds"'),
        (["run", "pigeon://localhost"], "no installed feature can join"),
        (["run", "yard", "--seconds", "nan"], "not a length of time"),
        (["explain", "yard", "--enable", "extra", "--disable", "arena"], "cannot be disabled"),
        (["enable", "extar"], 'Did you mean "extra"'),
        (["enable", "extra", "--experience", "arena/dual"], 'Did you mean "arena/duel"'),
        (["disable", "arena", "--experience", "arena/duel"], "was not changed"),
        (["frobnicate"], "No such command"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, arguments, message):
    before = PROJECT.read_bytes()
    done = cli(*arguments, status=2)
    assert (message in done.stderr, done.stdout, PROJECT.read_bytes()) == (True, "", before)


def test_a_broken_project_file_is_named_and_help_still_works(cli):
    PROJECT.write_text("featurs = []")
    assert "gamefeatures.toml: `featurs`" in cli("list", status=2).stderr
    assert "explain" in cli("--help").stdout
    assert "--seconds" in cli("run", "--help").stdout


def test_list_shows_problems_and_imports_nothing(cli, write):
    files = {"experiences/x.toml": "enabel = []", "maps/m.toml": 'experience = "needy/y"'}
    write("needy", 'requires = ["ghost"]\ndescription = "[bold]\\u001b[2J"', files)
    PROJECT.write_text('features = ["mods/arena", "mods/needy"]')
    done = cli("list", "--json")
    problems = {next(iter(r.values())): r["problem"] for rows in done.json.values() for r in rows}
    assert problems["arena"] is problems["arena/duel"] is problems["/arena/yard"] is None
    assert "needy requires ghost" in problems["needy"]
    assert 'Did you mean "enable"' in problems["needy/x"]
    assert "needy/y" in problems["/needy/m"]
    assert "noise" not in done.stderr
    assert "[bold]\\x1b[2J" in cli("list", "features").stdout


def test_list_data_gives_the_id_and_the_file_of_what_a_patch_can_reach(cli, write):
    files = {"swords/rare/Katana.toml": "", "effects/cut.toml": "", "notes/todo.toml": ""}
    write("smith", 'data.swords = "never_imported:Sword"', files)
    PROJECT.write_text('features = ["mods/smith"]')
    rows = [row for row in cli("list", "data", "--json").json if row["id"].startswith("smith/")]
    assert [(row["id"], row["kind"]) for row in rows] == [
        ("smith/cut", "effects"),
        ("smith/rare/katana", "swords"),
    ]
    assert Path(rows[1]["file"]).samefile("mods/smith/swords/rare/Katana.toml")


def test_a_failed_import_names_the_features_own_line(cli, write):
    files = {"__init__.py": "from . import inner", "inner.py": "import json\njson.loads('')"}
    write("broken", 'actions = [{ type = "broken:Act" }]', files)
    said = cli("run", "", "--enable", "./mods/broken", "--seconds=0", status=2).stderr
    assert "JSONDecodeError" in said
    assert "inner.py:2)" in said


def test_explain_says_why_and_who_set_each_value(cli):
    done = cli("explain", "yard?rounds=6", "--enable", "extra", "--json")
    reasons = {each["name"]: each["reason"] for each in done.json["features"]}
    assert reasons == {
        "arena": "holds the map /arena/yard",
        "extra": "enabled by the command line or call",
    }
    (rounds,) = done.json["values"]
    assert (rounds["value"], rounds["set_by"]) == (6, "the URL")
    assert [(old["value"], old["set_by"]) for old in rounds["overrides"]] == [
        (5, "arena/experiences/duel.toml"),
        (4, "extra/feature.toml"),
        (3, "arena/feature.toml"),
    ]
    assert "noise" not in done.stderr
    assert "chosen by: map" in cli("explain", "yard").stdout


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_enable_and_disable_keep_the_rest_of_the_file(cli, write, encoding, newline):
    def features():
        return [each["name"] for each in cli("explain", "yard", "--json").json["features"]]

    PROJECT.write_text(PROJECT.read_text(), encoding, newline=newline)
    write("new")
    cli("enable", "./mods/new")
    cli("enable", "extra", "--experience", "duel")
    assert features() == ["arena", "extra", "new"]
    cli("disable", "extra", "--experience", "arena/duel")
    assert features() == ["arena", "new"]
    text = PROJECT.read_bytes().decode(encoding)
    assert text.startswith(f"# Mine.{newline}")
    assert "# Keep these." in text
    assert sorted(path.name for path in Path().iterdir()) == ["gamefeatures.toml", "mods"]


def test_a_feature_that_was_uninstalled_can_still_be_disabled(cli):
    PROJECT.write_text('[experiences."*"]\nenable = ["gone"]')
    assert '"gone" is not installed' in cli("run", "", "--seconds", 0).stderr
    cli("disable", "gone")
    assert cli("run", "", "--seconds", 0).stderr == ""


def test_a_write_that_fails_leaves_the_file_whole(monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    PROJECT.chmod(0o600)
    write_atomically(PROJECT, b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(DataError, match="No space left"):
        write_atomically(PROJECT, b"new")
    assert (PROJECT.read_bytes(), list(Path().glob(".*"))) == (b"old", [])
    assert os.name == "nt" or stat.S_IMODE(PROJECT.stat().st_mode) == 0o600


def test_a_feature_provides_commands_and_options_and_is_loaded_on_first_use(cli, write):
    hooks = """
        import click
        from gamefeatures import hookimpl
        print("tools imported")

        @click.command()
        @click.pass_obj
        def fatigue(engine):
            print(engine.features.state("tools"))

        @hookimpl
        def gamefeatures_commands():
            return [fatigue]

        @hookimpl
        def gamefeatures_options(command):
            return [click.Option(["--guest"])]

        @hookimpl
        def gamefeatures_use_options(game, options):
            game.add_player(options["guest"])
    """
    manifest = 'hooks = "tools"\nprovides = { commands = ["fatigue"], options = ["run --guest"] }'
    write("tools", manifest, code=hooks)
    PROJECT.write_text('features = ["mods/tools"]')
    for idle in (cli("--help"), cli("run", "", "--seconds", 0)):
        assert "tools imported" not in idle.stdout + idle.stderr
    assert "fatigue" in cli("--help").stdout
    assert cli("fatigue").stdout == "loaded\n"
    result = cli("run", "", "--guest", "Bo", "--players", 0, "--seconds", 0, "--json").json
    assert result["players"] == [{"name": "Bo", "position": [0, 0]}]


def test_command_hooks_of_a_folder_that_is_enabled_load_before_the_game_opens(cli, write):
    hooks = """
        from gamefeatures import hookimpl

        @hookimpl
        def gamefeatures_open_game(engine):
            return engine.open("")
    """
    early = write("early", 'hooks = "early"\nprovides.command_hooks = ["run"]', code=hooks)
    assert cli("run", "nowhere", "--enable", early, "--seconds", 0, "--json").json["map"] == ""


def test_a_command_of_a_plugin_that_is_not_installed_names_the_plugin(engine, monkeypatch):
    providers = core_of(engine).features.providers("commands")
    monkeypatch.setattr("gamefeatures.cli.main._provided", lambda engine, name: None)
    for command, (feature, *_) in providers.items():
        said = CliRunner().invoke(gamefeatures, [command]).stderr
        assert f"It comes with gamefeatures-{feature.name.replace('_', '-')}." in said
