"""Past a limit the refusal is quick, and no failure damages a user's file."""

import json
import os
import stat
import struct
import zipfile
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from gamefeatures import DataError, Engine, GameFeaturesError, write_atomically

MANY = 300_000
PROJECT = "# Mine.\n" * 50


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = " + "[" * MANY + "]" * MANY, "nested more than 100 deep"),
        ("a = " + "{b = " * MANY + "1" + "}" * MANY, "nested more than 100 deep"),
        ("a." * MANY + "a = 1", "nested more than 100 deep"),
        ("[" + '"a" . ' * MANY + "a]", "nested more than 100 deep"),
        ("x = {" + "a." * MANY + "a = 1}", "nested more than 100 deep"),
        ('tags."' + "a." * MANY + 'a" = ""', "over 100 segments"),
        ("settings.n = 0x" + "f" * MANY, "more than 100,000 digits"),
        ("settings.n = " + "9" * MANY, "more than 100,000 digits"),
        ("settings.n = 0x" + "f" * 17, "too large for 64 bits"),
        ("k" * MANY + " = 1", "unknown key"),
    ],
    ids=range(10),
)
def test_a_monstrous_file_is_refused_quickly(cli, write, text, message):
    assert message in cli("run", "", "--enable", write("a", text), status=2, capped=True).stderr


@pytest.mark.parametrize("option", ["--seconds=1e308", "--players=1000000"])
def test_an_extreme_option_is_refused_with_its_range(cli, option):
    assert "range" in cli("run", "", option, status=2, capped=True).stderr


def test_a_huge_file_is_refused_without_being_read(cli):
    with Path("huge.toml").open("wb") as file:
        file.truncate(2**30 + 1)
    assert "limit of 64 MiB" in cli("run", "huge.toml", status=2, capped=True).stderr


@pytest.mark.parametrize(
    ("kind", "link"), [("experiences", 'extends = "{}"'), ("action_sets", 'action_sets = ["{}"]')]
)
def test_a_chain_of_files_is_at_most_100_deep(cli, write, kind, link):
    files = {f"{kind}/n{n}.toml": link.format(f"deep/n{n + 1}") for n in range(150)}
    feature = write("deep", files=files | {"experiences/top.toml": link.format("deep/n0")})
    arguments = ("run", "?experience=deep/top", "--enable", feature)
    assert "more than 100 files deep" in cli(*arguments, status=2, capped=True).stderr


def test_a_wheel_that_unpacks_to_too_much_is_refused_unpacked(cli):
    with zipfile.ZipFile("bomb.whl", "w") as archive:
        for name in "abc":
            archive.writestr(name, "x")
    sizes = struct.pack("<II", 1, 1), struct.pack("<II", 1, 2**31 - 1)
    Path("bomb.whl").write_bytes(Path("bomb.whl").read_bytes().replace(*sizes))
    assert "limit of 4 GiB" in cli("run", "", "--enable", "bomb.whl", status=2, capped=True).stderr
    assert list(Path("cache/wheels").iterdir()) == []


@pytest.mark.parametrize(
    ("names", "message"),
    [(map(str, range(100_001)), "100,000 files"), (["a/" * 101 + "b"], "nested more than 100")],
    ids=["many", "deep"],
)
def test_a_wheel_of_too_many_files_or_folders_is_refused(cli, names, message):
    with zipfile.ZipFile("odd.whl", "w") as archive:
        for name in names:
            archive.writestr(name, "")
    assert message in cli("run", "", "--enable", "odd.whl", status=2, capped=True).stderr


def test_a_full_disk_leaves_the_project_file_as_it_was(cli):
    Path("gamefeatures.toml").write_text(PROJECT)
    assert "It is unchanged" in cli("enable", "parry", status=2, disk=100).stderr
    assert [(each.name, each.read_text()) for each in Path().iterdir()] == [
        ("gamefeatures.toml", PROJECT)
    ]


def test_a_full_disk_leaves_no_half_of_a_new_project(cli):
    assert "cannot be made" in cli("new", "jetpack", status=2, disk=100).stderr
    assert list(Path().iterdir()) == []


def test_ctrl_c_in_mid_write_leaves_the_file_as_it_was(monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    Path("mine").write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(Path("mine"), b"new")
    assert [each.read_text() for each in Path().iterdir()] == ["old"]


def test_a_read_only_file_or_a_device_is_not_replaced():
    Path("mine").write_text("old")
    Path("mine").chmod(stat.S_IRUSR)
    with pytest.raises(DataError, match="it is read-only"):
        write_atomically(Path("mine"), b"new")
    assert Path("mine").read_text() == "old"
    if hasattr(os, "mkfifo"):
        os.mkfifo("pipe")
        with pytest.raises(DataError, match="not a plain file"):
            write_atomically(Path("pipe"), b"new")


@pytest.mark.skipif(not hasattr(os, "seteuid"), reason="Modes do not guard folders here.")
def test_a_read_only_folder_is_named_and_left_alone():
    Path("locked").mkdir()
    Path("locked/mine").write_text("old")
    Path("locked").chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or 65534)  # Nothing is read-only to root.
    try:
        with pytest.raises(DataError, match=r"Permission denied\. It is unchanged"):
            write_atomically(Path("locked/mine"), b"new")
    finally:
        os.seteuid(user)
        Path("locked").chmod(0o755)
    assert [each.read_text() for each in Path("locked").iterdir()] == ["old"]


@pytest.mark.parametrize("arguments", [["list"], ["--help"], ["explain", "/sly/a"]])
def test_a_plugins_text_cannot_act_on_the_terminal(cli, write, arguments):
    text = json.dumps("[red]\x1b]0;\x9b\u202e")
    manifest = f"description = {text}\nprovides.commands = [{text}]\nsettings.{text} = {text}"
    write("sly", manifest, {"maps/a.toml": f"title = {text}"})
    Path("gamefeatures.toml").write_text('features = ["mods/sly"]')
    assert r"[red]\x1b]0;\x9b\u202e" in cli(*arguments).stdout


def test_nothing_assumes_a_utf_8_locale(cli, write, monkeypatch):
    write("cafe", 'description = "Café ☕"')
    Path("gamefeatures.toml").write_text('features = ["mods/cafe"] # ☕\n', "utf-8")
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert r"Caf\xe9 \u2615" in cli("list").stdout
    cli("enable", "cafe")
    assert "☕" in Path("gamefeatures.toml").read_text("utf-8")


KEYS = """type to components name version requires side tags settings limits patches actions data
redirects attributes provides preload both min abilities effects levels map actors position"""
NAMES = "AddComponents AddAbilities AddLevels SpawnActors Pawn Actor A.B odd odd/settings /odd/a 0"
WORDS = st.sampled_from([*KEYS.split(), *NAMES.split()])
VALUES = st.recursive(
    WORDS | st.integers(-2, 2) | st.booleans() | st.sampled_from([0.5, 1e300, ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


def test_any_table_is_a_game_or_a_clear_error(write):
    @given(st.dictionaries(WORDS, VALUES, max_size=2), st.booleans())
    def check(table, is_map):
        manifest, game_map = (tomlkit.dumps(table), "")[:: -1 if is_map else 1]
        feature = write("odd", manifest, {"maps/a.toml": game_map})
        with Engine() as engine:
            try:
                outcome = engine.open("/odd/a", enable=[feature]).map
            except GameFeaturesError as error:
                outcome = str(error)
        assert "odd" in outcome

    check()
