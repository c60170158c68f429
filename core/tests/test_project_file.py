"""`gamefeatures.toml`: looking at it runs nothing, leftovers stop nothing, and edits are kept."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from gamefeatures import Engine, GameFeaturesError

PROJECT = Path("gamefeatures.toml")
TRIPWIRE = "open('imported', 'w').close()"


@pytest.mark.parametrize("state", ["loaded", "active"])
def test_only_a_command_that_plays_checks_or_explains_imports_the_project(cli, write, state):
    head = 'hooks = "trap"\nprovides.options = ["--trap"]\nprovides.commands.trap = "Snap."'
    write("trap", f'initial_state = "{state}"\n{head}', code=TRIPWIRE, parent=".")
    PROJECT.write_text('features = ["./trap"]')
    assert "Snap." in cli("--help").stdout
    for command in ("list", "run --help", "trap --help", "schema", "new fresh", "enable trap"):
        cli(*command.split())
    assert not Path("imported").exists()
    cli("run", "", "--seconds", 0)
    assert Path("imported").exists()


@pytest.mark.parametrize("by_option", [False, True])
def test_a_disabled_feature_is_never_imported(cli, write, by_option):
    write("trap", 'initial_state = "active"', code=TRIPWIRE, parent=".")
    PROJECT.write_text('features = ["./trap"]')
    if not by_option:
        cli("disable", "trap")
    options = ["--disable", "trap"] * by_option
    assert cli("run", "", "--seconds", 0, "--json", *options).json["features"] == []
    assert not Path("imported").exists()


def test_help_describes_each_command_without_importing_its_feature():
    code = (
        "import sys; from gamefeatures.cli.main import gamefeatures\n"
        "gamefeatures.main(['--help'], standalone_mode=False)\n"
        "assert not [name for name in sys.modules if name.startswith('gamefeatures_')]"
    )
    text = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"Commands:" in text
    assert b"From the feature" not in text
    assert b"..." not in text.partition(b"Commands:")[2]


LEFTOVERS = [
    'features = ["./gone"]',
    'features = ["gone"]',
    "settings.gone.depth = 2",
    'patches."gone/pike".reach = 2',
    'experience = "gone/mode"',
    'pawn = "gone/hero"',
    'game_mode = "gone:Rules"',
    'transition_map = "/gone/lift"',
    'experiences."*".enable = ["gone"]',
    'experiences."*".settings.gone.depth = 2',
    'experiences."gone/mode".enable = ["gone"]',
]


@pytest.mark.parametrize("entry", LEFTOVERS)
def test_an_entry_for_a_feature_that_is_gone_is_one_notice(caplog, entry):
    PROJECT.write_text(entry)
    with Engine() as engine:
        for _ in range(2):
            assert engine.open("").add_player("Ada").pawn
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "gone" in caplog.text


@pytest.mark.parametrize(
    "entry",
    ['ability_sets = ["gone/set"]', 'components = [{ type = "gone:C" }]', 'tags = ["Of.Gone"]'],
)
def test_only_the_entry_of_a_patch_that_names_what_is_gone_is_ignored(write, caplog, entry):
    folder = write("base", files={"pawns/hero.toml": 'tags = ["HUD"]'})
    PROJECT.write_text(f'[patches."base/hero"]\nrelationships = [{{ tag = "HUD" }}]\n{entry}')
    with Engine() as engine:
        hero = engine.open(enable=[folder]).world.data("base/hero")
    assert (hero.tags, len(hero.relationships), "is ignored" in caplog.text) == (("HUD",), 1, True)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ('settings.server.password = "hunter2"', ""),
        ('settings.password = "hunter2"', ""),
        ("", "?vault.size=1;password=hunter2"),
    ],
)
def test_a_password_in_the_wrong_place_is_refused_and_not_repeated(write, text, url):
    PROJECT.write_text(text)
    vault = write("vault", 'settings = { password = "", size = 1 }')
    with pytest.raises(GameFeaturesError) as refusal, Engine() as engine:
        engine.open(url, enable=[vault])
    assert "password" in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_leftovers_stop_no_command_and_count_again_when_their_feature_is_back(cli, write):
    cli("enable", folder := write("fog", "settings.depth = 1"))
    PROJECT.write_text("settings.fog.depth = 2\n" + PROJECT.read_text())
    shutil.move(folder, "away")
    other = write("other")
    for command in (["list"], ["enable", other], ["check", "other", "--seconds=0"]):
        assert "fog" in cli(*command).stderr
    shutil.move("away", folder)
    with Engine() as engine:
        assert engine.open("").world.settings["fog"]["depth"] == 2


def test_a_setting_that_no_longer_fits_stops_only_the_games_that_have_its_feature(write):
    PROJECT.write_text(f"features = [{write('fog')!r}]\nsettings.fog.depth = 2")
    with Engine() as engine:
        assert engine.open("").features == []
        with pytest.raises(GameFeaturesError, match="depth"):
            engine.open("", enable=["fog"])


@pytest.mark.parametrize(
    "text",
    [
        'experiences."modes/a".enable = ["modes"]\nfeatures = ["./modes"]\n',
        'features = ["./modes"]\nexperiences."modes/b".disable = ["fog"]\nexperience = "modes/a"',
        'features = ["./modes"]\nexperiences = { "modes/a" = { enable = [] } }\n',
        'features = ["./modes"]\n[experiences]\n"modes/b".pawn = "modes/p"\n"*".enable = []\n',
        'features = ["./modes"]\n[experiences."modes/a"]\n[settings]\n[experiences."*"]\n',
    ],
)
def test_enable_changes_its_own_lists_and_nothing_else(cli, write, text):
    files = dict.fromkeys(("experiences/a.toml", "experiences/b.toml", "pawns/p.toml"), "")
    write("modes", files=files, parent=".")
    write("fog", parent=".")
    PROJECT.write_text(f"# Mine.\n{text}")
    cli("enable", "./fog", "--experience", "modes/b")
    wanted = tomllib.loads(text)
    wanted["features"].append("./fog")
    layer = wanted["experiences"].setdefault("modes/b", {})
    layer |= {"enable": ["fog"]} | ({"disable": []} if "disable" in layer else {})
    assert tomllib.loads(PROJECT.read_text()) == wanted
    assert PROJECT.read_text().startswith("# Mine.")


def test_edits_that_run_at_once_are_all_kept(write):
    names = [f"mod{number}" for number in range(5)]
    commands = [[sys.executable, "-m", "gamefeatures", "enable", write(name)] for name in names]
    running = [subprocess.Popen(each, stdout=subprocess.DEVNULL) for each in commands]
    assert [each.wait(120) for each in running] == [0] * len(names)
    with Engine() as engine:
        assert engine.open("").features == names
    assert sorted(each.name for each in Path().iterdir()) == [PROJECT.name, "mods"]
