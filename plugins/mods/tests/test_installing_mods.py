"""Adding, updating and removing mods, and where they may come from."""

import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from mod_index import Index, _uv_asks_python_once, locked, mods_in, wheel  # noqa: F401
from packaging.pylock import Pylock

from gamefeatures import Engine, GameFeaturesError
from gamefeatures_mods import ModsError, Watch

KNOT = "import knots\nfrom gamefeatures import Component\nclass Knot(Component): pass"
TIES = 'actions = [{ type = "AddComponents", to = "Pawn", components = ["ropes:Knot"] }]'


@pytest.fixture
def index():
    with Index("served") as index:
        yield index


def test_a_mod_comes_with_what_it_needs_and_goes_with_it(index):
    wheel("served", "knots", manifest=None, code="LENGTH = 1")
    for version in ("1.0", "2.0"):
        wheel("served", "ropes", version, TIES, code=KNOT, needs=["knots", "click>=8"])
    wheel(
        "served", "bridges", "1.0", 'requires = ["ropes"]', needs=["ropes<2", "gamefeatures-core"]
    )
    heard = []
    plan = mods_in(indexes=[index.url], watch=Watch(heard.append)).add("Bridges")
    assert [(e.name, e.old, e.new, e.features, e.code) for e in plan.changes] == [
        ("bridges", None, "1.0", ("bridges",), False),
        ("knots", None, "1.0", (), True),
        ("ropes", None, "1.0", ("ropes",), True),
    ]
    assert locked() == {}
    assert any(
        e.step == "downloading" and e.name == "ropes" and e.done == e.total > 0 for e in heard
    )
    plan.apply()
    assert not [path for path in index.asked if "click" in path or "gamefeatures" in path]
    standard = Pylock.from_dict(tomllib.loads(Path("pylock.toml").read_text()))
    assert [each.wheels[0].url.rpartition("-1.0-")[0][-5:] for each in standard.packages] == [
        "idges",
        "knots",
        "ropes",
    ]
    index.asked.clear()
    shutil.rmtree("cache", ignore_errors=True)
    with Engine() as engine:
        assert {"ropes", "bridges"} <= set(engine.open("").features)
    with pytest.raises(ModsError, match="ropes is needed by bridges"):
        mods_in().remove("ropes")
    Path("gamefeatures.toml").write_text('# Mine.\norder = ["ropes", "parry"]\n')
    mods_in().remove("bridges").apply()
    assert (locked(), Path("gamefeatures.toml").read_text()) == ({}, '# Mine.\norder = ["parry"]\n')
    mods_in().undo().apply()
    assert locked() == {"bridges": "1.0", "knots": "1.0", "ropes": "1.0"}
    assert '"ropes"' in Path("gamefeatures.toml").read_text()
    mods_in().undo().apply()
    assert (locked(), index.asked) == ({}, [])
    with pytest.raises(ModsError, match="no change of mods to undo"):
        mods_in().undo()


def test_a_mod_stays_while_only_another_s_manifest_requires_it(write, cli):
    mods_in().add(wheel(".", "ropes")).apply()
    write("swing", 'requires = ["ropes"]')
    Path("gamefeatures.toml").write_text('mods = "./mods"')
    with pytest.raises(ModsError, match="ropes is needed by swing"):
        mods_in().remove("ropes")
    write("ropes")
    shutil.rmtree("mods/swing")
    cli("mods", "remove", "ropes")
    assert (locked(), [each.name for each in Path("mods").iterdir()]) == ({}, [".removed"])


def test_an_update_comes_from_the_same_index_and_changes_nothing_else(index):
    for name in ("ropes", "tents"):
        wheel("served", name)
    mods_in(indexes=[index.url]).add("ropes", "tents").apply()
    for name in ("ropes", "tents"):
        wheel("served", name, "1.1")
        wheel("other", name, "9.0")
    index.yanked.add(wheel("served", "ropes", "1.2").name)
    wheel("served", "ropes", "2.0a1")
    wheel("other", "camp", needs=["tents"])
    Path("gamefeatures.toml").write_text('mod_indexes = ["./other"]')
    assert mods_in().indexes() == ["other", index.url]
    index.yanked.add(wheel("served", "pegs").name)
    with pytest.raises(ModsError, match=r"its maker has withdrawn pegs 1\.0"):
        mods_in().add("pegs")
    Path("served/pegs-1.0-py3-none-any.whl").unlink()
    assert mods_in().available() == {"camp": "other"}
    assert mods_in().updates() == {"ropes": "1.1", "tents": "1.1"}
    mods_in().add("camp").apply()
    mods_in().update("ropes").apply()
    assert locked() == {"camp": "1.0", "ropes": "1.1", "tents": "1.0"}
    with pytest.raises(ModsError, match=r"asked for tents>2, but only tents 1\.0, 1\.1 can be"):
        mods_in(indexes=["other"]).add("tents>2")
    mods_in().remove_index(index.url).apply()
    assert (plan := mods_in().update("tents")).changes == []
    assert "is gone" in plan.notes[0]


@pytest.mark.parametrize(
    ("needs", "more", "message"),
    [
        (["old"], "", r"old 1\.0 needs click<7, but the game has click 8\.\d"),
        (["nothing>2"], "", r"bad 1\.0 needs nothing>2, which is on none of your indexes"),
        (["built"], "", "needs built, which has no wheel for this Python"),
        (["knots<2", "ropes"], "", r"ropes 1\.0 needs knots>=2\. bad 1\.0 needs knots<2\. No ver"),
        (["knots @ URL"], "", r"bad 1\.0 needs knots from an address of its own"),
        ([], "Requires-Python: <3", r"bad 1\.0 needs Python <3, and the game has Python 3"),
        (["twin"], "", 'twin and the game both have a feature named "parry"'),
    ],
)
def test_what_cannot_be_installed_is_refused_in_plain_words(index, needs, more, message):
    wheel("wheels", "click", "6.0", None)
    wheel("wheels", "old", needs=["click<7"])
    wheel("wheels", "twin", feature="parry")
    wheel("wheels", "ropes", needs=["knots>=2"])
    wheel("wheels", "built").rename("wheels/built-1.0-cp27-cp27m-win32.whl")
    for version in ("1.0", "2.0"):
        shutil.copy(elsewhere := wheel("served", "knots", version, None), "wheels")
    needs = [e.replace("URL", f"{index.url}../files/{elsewhere.name}") for e in needs]
    with pytest.raises(ModsError, match=message):
        mods_in(indexes=["wheels"]).add(wheel(".", "bad", needs=needs, more=more))
    assert (index.asked, Path("pylock.toml").exists()) == ([], False)


def test_no_setting_of_uv_or_pip_brings_in_an_index(index, monkeypatch, tmp_path):
    wheel("served", "ropes")
    for name in ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "PIP_INDEX_URL"):
        monkeypatch.setenv(name, index.url)
    monkeypatch.setenv("UV_FIND_LINKS", str(index.folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    Path("uv").mkdir()
    for path in ("uv.toml", "uv/uv.toml"):
        Path(path).write_text(f'extra-index-url = ["{index.url}"]')
    # Whatever would leave this machine comes to the same server.
    monkeypatch.setenv("HTTPS_PROXY", index.url.removesuffix("/simple/"))
    monkeypatch.setattr(
        index.RequestHandlerClass, "do_CONNECT", lambda e: index.asked.append(e.path), raising=False
    )
    with pytest.raises(ModsError, match="ropes, which is on none of your indexes"):
        mods_in().add("ropes")
    assert index.asked == []


def test_a_login_reaches_only_its_index(cli):
    wheel("served", "ropes")
    with Index("served", login="ada:s3/cr#et@") as index:
        with pytest.raises(ModsError, match="refused your login") as said:
            mods_in(indexes=[index.url.replace("//", "//ada:s3x@")]).add("ropes")
        done = cli("mods", "add", "ropes", "--index", index.url.replace("//", "//ada:s3/cr#et@@"))
        assert "Downloading ropes" in done.stderr
        wheel("served", "ropes", "2.0")
        mods_in().update().apply()
    assert locked() == {"ropes": "2.0"}
    mods_in().export_pack("all.pack", with_files=True)
    written = Path("pylock.toml").read_bytes() + Path("all.pack").read_bytes()
    assert b"ada:" not in written + (str(said.value) + done.stdout + done.stderr).encode()
    if sys.platform != "win32":  # Windows has access lists in place of modes.
        assert Path("data/mods/private").stat().st_mode & 0o077 == 0


def test_a_token_in_an_index_s_path_is_in_no_lock_pack_or_message(index, monkeypatch):
    monkeypatch.setattr("gamefeatures.packages.downloads._PAUSES", (None,))
    wheel("served", "ropes")
    plan = mods_in(indexes=[index.url.replace("/simple", "/hush/simple")]).add("ropes")
    plan.apply()
    wheel("served", "ropes", "2.0")
    project = mods_in()
    assert project.updates() == {"ropes": "2.0"}
    project.export_pack("all.pack")
    (place,) = project.indexes()
    index.spoil = lambda data: data[:9]
    with pytest.raises(ModsError, match=f"did not come from {place}") as cut:
        project.update()
    written = Path("pylock.toml").read_text() + Path("all.pack").read_text("latin-1")
    assert "hush" not in f"{written}{plan.changes}{place}{cut.value}"
    assert all(path.startswith("/hush/") for path in index.asked)
    Pylock.from_dict(tomllib.loads(Path("pylock.toml").read_text()))
    shutil.rmtree("data")  # As on another machine.
    assert project.indexes() == []


def test_a_wheel_is_added_as_a_browser_saved_it_and_is_kept():
    saved = wheel("downloads", "rope_pack", feature="ropes").rename("downloads/rope_pack (1).WHL")
    mods_in().add(saved).apply()
    saved.unlink()
    assert "downloads" not in Path("pylock.toml").read_text()
    wheel("wheels", "rope_pack", "2.0", feature="ropes")
    assert mods_in(indexes=["wheels"]).update("ropes").changes == []
    assert locked() == {"rope-pack": "1.0"}


@pytest.mark.parametrize(
    ("item", "place", "message"),
    [
        ("click", ".", "click 8.* is part of the game"),
        ("ropes @ http://me:hush@127.0.0.1:1/r.whl", ".", "not added by its URL"),
        ("-r other.txt", ".", "neither a wheel nor a name"),
        ("gone.whl", ".", "There is no file gone.whl"),
        ("text.whl", ".", "^text.whl is not a usable wheel"),
        ("ropes", "nowhere", "There is no folder"),
        ("ropes", "http://127.0.0.1:1/?token=hush", "has the form"),
        ("ropes", "ftp://127.0.0.1:1/hush/", "use https"),
        ("ropes", "ftp://me:hush@127.0.0.1:1/", "use https"),
    ],
)
def test_bad_input_is_named(item, place, message):
    Path("text.whl").write_text("Not found")
    with pytest.raises(GameFeaturesError, match=message) as caught:
        mods_in(indexes=[place]).add(item)
    assert "hush" not in str(caught.value)
