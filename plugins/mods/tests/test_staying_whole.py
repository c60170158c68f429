"""Whatever goes wrong, the last whole set of mods is in place."""

import errno
import itertools
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mod_index import Index, _uv_asks_python_once, locked, mods_in, wheel  # noqa: F401

from gamefeatures import DataError, Engine, GameFeaturesError
from gamefeatures_mods import CancelledError, ModsError, Watch, history
from gamefeatures_mods.installed import installed

ROPES = {"ropes": "1.0"}


@pytest.fixture
def index():
    with Index("served") as index:
        wheel("served", "ropes")
        mods_in(indexes=[index.url]).add("ropes").apply()
        wheel("served", "ropes", "2.0")
        yield index


def test_a_bad_download_or_a_cancel_changes_nothing(index, monkeypatch):
    monkeypatch.setattr("gamefeatures.packages.downloads._PAUSES", (None,))
    before = Path("pylock.toml").read_bytes()
    for index.spoil, message in (
        (bytes.upper, "not the file that was promised"),
        (lambda data: data[:9], "connection was cut"),
    ):
        with pytest.raises(ModsError, match=message):
            mods_in().update()
    index.spoil = None
    for step in ("resolving", "downloading", "installing"):
        cancel = threading.Event()
        watch = Watch(
            lambda now, step=step, cancel=cancel: now.step == step and cancel.set(), cancel
        )
        with pytest.raises(CancelledError):
            mods_in(watch=watch).update().apply(watch)
    index.__exit__()
    with pytest.raises(ModsError, match="cannot be reached"):
        mods_in().update()
    assert (Path("pylock.toml").read_bytes(), locked()) == (before, ROPES)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It kills forks.")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_ctrl_c_a_full_disk_or_a_kill_at_each_write_leaves_a_whole_set(tmp_path):
    mods_in("maker").add(wheel(".", "ropes", "2.0"), wheel(".", "tents")).apply()
    Path("maker/gamefeatures.toml").write_text('order = ["tents"]')
    mods_in("maker").export_pack("new.pack", with_files=True)
    shutil.rmtree("data")
    mods_in("game").add(wheel(".", "ropes")).apply()
    Path("game/gamefeatures.toml").write_text("# Mine.\n")
    project = mods_in("game")
    plan = project.import_pack("new.pack")
    for stand_in in Path("data/mods/drafts").glob("*/*.whl"):  # Spares copying these each time.
        stand_in.unlink()
    for each in ("data", "game"):
        shutil.copytree(each, f"before/{each}")

    def apply_failing(at, error):
        count, replace, rename = itertools.count(), os.replace, os.rename

        def step(real):
            def write(*arguments):
                if next(count) == at:
                    raise error or os._exit(3)
                real(*arguments)

            return write

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "replace", step(replace))
            patch.setattr(os, "rename", step(rename))
            try:
                plan.apply()
            except GameFeaturesError:
                return 2
            except KeyboardInterrupt:
                return 3
        return 0 if next(count) <= at else 1

    def apply_killed(at):
        if not (fork := os.fork()):
            try:
                os._exit(apply_failing(at, None))
            finally:
                os._exit(9)
        return os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])

    old, new = (ROPES, False), ({"ropes": "2.0", "tents": "1.0"}, True)
    for error in (KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left"), None):
        for at in itertools.count():
            for each in ("data", "game"):
                shutil.rmtree(each)
                shutil.copytree(f"before/{each}", each)
            status = apply_failing(at, error) if error else apply_killed(at)
            assert locked("game") in (old[0], new[0])
            project.sync()  # Any next command finishes what a kill cut short.
            found = locked("game"), "tents" in Path("game/gamefeatures.toml").read_text()
            assert found in {0: [new], 1: [new], 2: [old], 3: [old, new]}[status], (at, error)
            if found == new and not error:
                project.undo().apply()
                assert (locked("game"), Path("game/gamefeatures.toml").read_text().strip()) == (
                    ROPES,
                    "# Mine.",
                )
            if status == 0:
                assert at >= 8
                break


def test_a_full_disk_is_named(cli):
    big = wheel(".", "ropes", code="#" * 50_000)
    assert "too large" in cli("mods", "add", big, disk=20_000, status=2).stderr
    assert not Path("pylock.toml").exists()


def test_two_commands_at_once_both_count_and_a_stale_plan_is_refused(cli):
    stale = mods_in().add(wheel(".", "pegs"))
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda name: cli("mods", "add", wheel(".", name)), ["ropes", "tents"]))
    with pytest.raises(ModsError, match="changed since this was planned"):
        stale.apply()
    assert locked() == {"ropes": "1.0", "tents": "1.0"}


def test_a_copied_project_says_how_to_mend_itself(index, cli):
    mods_in().add(wheel(".", "tents")).apply()
    shutil.rmtree("data")
    with Engine() as engine:
        assert all("mods sync" in each.reason for each in engine.open("").skipped)
    with pytest.raises(ModsError, match=r"files of tents are missing\. tents 1\.0 is on none"):
        mods_in().sync()
    mods_in().add(wheel(".", "tents")).apply()
    assert locked() == {"ropes": "1.0", "tents": "1.0"}
    for package in installed(Path()):
        next(package.folder.glob("*/feature.toml")).unlink()
    index.asked.clear()
    assert "~ ropes 1.0" in cli("mods", "sync", "--yes").stdout
    assert index.asked == []
    assert [each["problem"] for each in cli("mods", "list", "--json").json] == [None, None]


def test_the_store_keeps_only_what_a_lock_or_an_undo_needs(monkeypatch):
    monkeypatch.setattr(history, "MOST_UNDOS", 1)
    mods_in("moved").add(wheel(".", "tents")).apply()
    Path("moved").rename("elsewhere")
    for version in ("1", "2", "3"):
        mods_in().add(wheel(".", "ropes", version)).apply()
        for folder in Path("data/mods").glob("*/" + "?" * 64):
            os.utime(folder, (0, 0))
    mods_in().undo().apply()  # A game may still be running version 3.
    kept = sorted(
        each.name.removesuffix("-py3-none-any.whl") for each in Path("data").rglob("*.whl")
    )
    assert kept == ["ropes-2", "ropes-3", "tents-1.0"]
    assert len([*Path("data/mods/unpacked").iterdir()]) == 3


def test_a_lock_that_is_damaged_or_not_ours_is_not_overwritten():
    mods_in().add(wheel(".", "ropes")).apply()
    text = (lock := Path("pylock.toml")).read_text()
    for damaged, message in (
        (text[:150].encode(), "damaged.*mods undo"),
        (b"\xff\0", "UTF-8"),
        (text.replace('ropes = "ropes"', 'ropes = "-i elsewhere"').encode(), "damaged"),
        (text.replace('sha256 = "', 'sha256 = "../').encode(), "damaged"),
    ):
        lock.write_bytes(damaged)
        with pytest.raises(DataError, match=message):
            mods_in().remove("ropes")
        mods_in().undo().apply()
        assert locked() == ROPES
    lock.write_text(theirs := 'lock-version = "1.0"\ncreated-by = "uv"\npackages = []')
    for change in (mods_in().update, mods_in().undo):
        with pytest.raises(ModsError, match="another tool's"):
            change()
    assert lock.read_text() == theirs
