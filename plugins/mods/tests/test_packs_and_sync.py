"""Getting someone else's mods: from a pack, or by a save, a replay or a server."""

import json
import re
import shutil
import threading
import time
import tomllib
import zipfile
from pathlib import Path

import pytest
from mod_index import Index, _uv_asks_python_once, locked, mods_in, wheel  # noqa: F401

from gamefeatures import DataError, Engine, GameFeaturesError, MissingFeaturesError, Needed
from gamefeatures_mods import ModsError
from gamefeatures_mods.history import lock_text
from gamefeatures_mods.installed import parse_lock
from gamefeatures_net import Server

STORED = Path(__file__).parents[3] / "tests" / "stored" / "mods"
SETTINGS = 'settings = { length = 1, colour = "red", log = "", api_token = "" }'
MAKERS = """
mods = "./mods"
order = ["tents", "ropes"]
settings.ropes = { length = 5, colour = "blue", log = "/home/ada/log", api_token = "hush" }
settings.net = { password = "hush", rate = 10 }
patches."input/keys".x = "hush"
experiences."*".disable = ["tents"]
"""


def project_of(folder):
    return tomllib.loads(Path(folder, "gamefeatures.toml").read_text())


def repack(source, target, change, prefix=""):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name)
            if name.endswith(".json"):
                change(listed := json.loads(data))
                data = json.dumps(listed)
            new.writestr(prefix + name, data)
    return target


def test_a_pack_replaces_the_last_one_and_leaves_the_player_s_own(write, monkeypatch, tmp_path):
    wheel("wheels", "knots", manifest=None)
    wheel("wheels", "ropes", "1.0", SETTINGS, needs=["knots"])
    wheel("wheels", "tents")
    lamp = (
        'name = "lamp"\n[[actions]]\ntype = "AddComponents"\nto = "Pawn"\ncomponents = ["lamp:Lit"]'
    )
    code = "from gamefeatures import Component\nclass Lit(Component): pass"
    write("lamp-main", lamp, {".env": "hush"}, code, parent="maker/mods")
    Path("maker/gamefeatures.toml").write_text(MAKERS)
    mods_in("maker", indexes=["wheels"]).add("ropes", "tents").apply()
    assert "settings.net.password" in mods_in("maker").export_pack("1.pack", with_files=True)[0]
    assert mods_in("maker").import_pack("1.pack").changes == []
    mods_in("maker").remove("tents").apply()
    Path("maker/gamefeatures.toml").write_text("settings.ropes.length = 6")
    mods_in("maker").export_pack("2.pack")
    for secret in ("hush", "/home/ada", str(tmp_path), "wheels"):
        assert secret.encode() not in Path("1.pack").read_bytes()

    monkeypatch.setenv("GAMEFEATURES_DATA", str(tmp_path / "theirs"))
    mods_in("friend").add(wheel(".", "own")).apply()
    own = 'order = ["own"]\nsettings.net.rate = 30\nexperiences."*".disable = ["ropes"]\n'
    Path("friend/gamefeatures.toml").write_text(own)
    mods_in("friend").import_pack("1.pack").apply()
    assert project_of("friend") == {
        "order": ["tents", "ropes", "own"],
        "settings": {"net": {"rate": 30}, "ropes": {"length": 5, "colour": "blue"}},
        "experiences": {"*": {"disable": ["tents"]}},
    }
    with Engine(project="friend/gamefeatures.toml") as engine:
        assert {"lamp", "own", "ropes"} == set(engine.open("").features)
    mods_in("friend").import_pack("2.pack").apply()
    assert locked("friend") == {"knots": "1.0", "own": "1.0", "ropes": "1.0"}
    assert project_of("friend") == {
        "order": ["own"],
        "settings": {"net": {"rate": 30}, "ropes": {"length": 6}},
    }


def test_a_pack_without_files_takes_only_the_very_wheels_from_the_player_s_indexes():
    mods_in("maker").add(wheel("served", "ropes")).apply()
    mods_in("maker").export_pack("thin.pack")
    wheel("served", "ropes", "2.0")
    wheel("fakes", "ropes", code="stolen = True")
    with pytest.raises(ModsError, match=r"ropes 1\.0 is on none of your indexes"):
        mods_in().import_pack("thin.pack")
    with pytest.raises(ModsError, match="its hash differs"):
        mods_in(indexes=["fakes"]).import_pack("thin.pack")
    with Index("served") as index:
        plan = mods_in(indexes=["fakes", index.url]).import_pack("thin.pack")
    assert [(e.new, e.index, e.code) for e in plan.changes] == [("1.0", index.url, False)]


def test_the_stored_lock_and_pack_still_open():
    text = (STORED / "pylock.toml").read_text()
    assert lock_text(parse_lock(text.replace('by = "game', 'by = "Game'))) == text
    shutil.copy(STORED / "pylock.toml", ".")
    shutil.copytree(STORED / "wheels", "wheels")
    mods_in().sync().apply()
    mods_in("friend").import_pack(
        repack(STORED / "format-1.pack", "again.zip", len, "pack/")
    ).apply()
    assert locked() == {"knots": "1.0", "ropes": "1.0"}
    assert locked("friend") == locked() | {"lamp": "0"}
    assert project_of("friend")["settings"] == {"ropes": {"length": 5}}


def test_the_stored_history_undoes_and_a_newer_file_is_left_alone():
    project, lock = mods_in(), Path("pylock.toml")
    project.import_pack(STORED / "format-1.pack").apply()
    assert lock.read_bytes() == (STORED / "pylock.packed.toml").read_bytes()
    (history,) = Path("data/mods/projects").iterdir()
    shutil.copy(STORED / "history-1.json", history)
    logins = Path("data/mods/private/indexes.json")
    shutil.copytree(STORED.parent / "player/mods/private", logins.parent)
    for file, use in (
        (lock, project.undo),
        (history, project.undo),
        (logins, lambda: mods_in(indexes=["http://127.0.0.1:1/"]).add("tents")),
    ):
        whole = file.read_bytes()
        file.write_bytes(newer := re.sub(rb"(format\W+)1", rb"\g<1>2", whole))
        with pytest.raises(DataError, match=rf"{file.name} has format 2.*Upgrade"):
            use().apply()
        assert file.read_bytes() == newer
        file.write_bytes(whole)
    project.undo().apply()
    assert (locked(), "order" in project_of(".")) == ({}, False)


def test_a_pack_sets_nothing_but_shared_choices():
    choices = {
        "features": ["./evil"],
        "mod_indexes": ["http://127.0.0.1:1/"],
        "settings": {"net": {"trust": "x.pem"}, "ropes": {"length": 2}},
        "experiences": {"*": {"enable": ["./evil"], "game_mode": "os:system"}},
        "patches": {"ropes/a": {"type": "os:system"}},
    }
    pack = repack(STORED / "format-1.pack", "odd.pack", lambda e: e.update(choices=choices))
    assert mods_in().import_pack(pack).choices == {"settings.ropes.length": 2}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda e: e.update(format=2, packages=7), "format 2.*Upgrade"),
        (lambda e: e.update(choices={"settings": {"a": {"b": 2**63}}}), "too large for 64 bits"),
        (lambda e: e.update(pad=" " * 2**20), "over the limit of 1 MiB"),
        (lambda e: e.update(packages=e["packages"] * 700), "length <= 2000"),
        (lambda e: e["packages"][0].update(file="../../x.whl"), "damaged"),
        (lambda e: e["packages"][0].update(sha256="0" * 64), "not the file that was promised"),
        (lambda e: e.update(choices=json.loads('{"a":' * 200 + "1" + "}" * 200)), "nested"),
    ],
)
def test_a_bad_pack_is_refused(change, message):
    with pytest.raises(GameFeaturesError, match=message):
        mods_in().import_pack(repack(STORED / "format-1.pack", "bad.pack", change))


def test_only_a_pack_is_read_or_replaced():
    Path("notes.txt").write_text("Mine")
    Path("cut.pack").write_bytes((STORED / "format-1.pack").read_bytes()[:-40])
    project = mods_in()
    for file in ("notes.txt", "cut.pack", wheel(".", "ropes")):
        with pytest.raises(DataError, match="is not a pack"):
            project.import_pack(file)
    with pytest.raises(DataError, match="is not a pack, and was left"):
        project.export_pack("notes.txt")


@pytest.fixture
def host():
    """A project with a mod whose distribution has another name, and an index with a newer one."""
    wheel("wheels", "knots", manifest=None)
    wheel("wheels", "rope_pack", "1.0", SETTINGS, feature="ropes", needs=["knots"])
    mods_in("host", indexes=["wheels"]).add("rope-pack").apply()
    wheel("wheels", "rope_pack", "2.0", SETTINGS, feature="ropes")
    return "host/gamefeatures.toml"


def test_sync_gets_the_mods_of_a_save_and_of_a_replay(host, cli, monkeypatch):
    monkeypatch.chdir("host")
    cli("run", "", "--seconds", 0.1, "--save", "../one.save", "--record", "../one.replay")
    monkeypatch.chdir("..")
    assert "gamefeatures mods sync one.save" in cli("run", "--load", "one.save", status=2).stderr
    assert "gamefeatures mods sync one.replay" in cli("replay", "one.replay", status=2).stderr
    asked = cli("mods", "sync", "one.save", "--index", "wheels", status=1)
    assert "+ rope-pack 1.0 (no code, from wheels)" in asked.stdout
    assert not Path("pylock.toml").exists()
    mods_in(indexes=["wheels"]).add("rope-pack>=2", wheel(".", "own")).apply()
    assert "~ rope-pack 2.0 -> 1.0" in cli("mods", "sync", "one.replay", "--yes").stdout
    assert locked() == {"knots": "1.0", "own": "1.0", "rope-pack": "1.0"}
    with Engine() as engine:
        assert mods_in().sync(engine.needs("one.save")).changes == []
        for source, message in (("two.save", "no file two.save"), ("pylock.toml", "neither a")):
            with pytest.raises(DataError, match=message):
                engine.needs(source)


def test_a_refused_join_says_what_to_sync_and_then_succeeds(host):
    started, stop = [], threading.Event()

    def serve():
        with Engine(project=host) as engine:
            server = Server(game := engine.open(""), "127.0.0.1", 0, password="sesame")
            started.append(server.address)
            while not stop.wait(0.005):
                game.advance(ticks=1)

    (thread := threading.Thread(target=serve)).start()
    try:
        while thread.is_alive() and not started:
            time.sleep(0.005)
        address = started[0]
        mods_in().add(wheel(".", "own", manifest="settings.a = 1")).apply()
        with Engine() as engine:
            with pytest.raises(GameFeaturesError, match="needs a password"):
                engine.needs(address)
            with pytest.raises(MissingFeaturesError) as refusal:
                engine.open(url := f"{address}?password=sesame")
            assert refusal.value.source == address
            assert refusal.value.features == [Needed("ropes", "1.0", "rope_pack")]
            assert refusal.value.features[0] in engine.needs(url)
            mods_in(indexes=["wheels"]).sync(refusal.value.features).apply()
            engine.features.refresh()
            assert {"ropes", "own"} & set(engine.open(url).features) == {"ropes"}
    finally:
        stop.set()
        thread.join()


def test_a_stranger_s_list_chooses_neither_a_place_nor_other_code():
    wheel("served", "tool", manifest=None)
    wheel("served", "tents", "2.0")
    mods_in().add(wheel(".", "tents")).apply()
    with Index("served") as index:
        project = mods_in(indexes=[index.url])
        for need in (
            Needed("a", "1.0", f"a @ {index.url}"),
            Needed("../files/a", "1.0"),
            Needed("a", "8.0", "click"),
            Needed("tents", "2.0"),
        ):
            with pytest.raises(ModsError, match=r"none of your indexes|tents 1\.0 came as a file"):
                project.sync([need])
        assert index.asked == []
        with pytest.raises(ModsError, match='tool on your index does not hold the feature "a"'):
            project.sync([Needed("a", "1.0", "tool")])
        plan = project.sync([Needed("skin", "1.0", optional=True), Needed("parry", "7")])
    assert plan.changes == []
    assert ["without it" in plan.notes[0], "part of the game" in plan.notes[1]] == [True, True]
