import contextlib
import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from gamefeatures_batch.matches.chart import as_chart
from gamefeatures_batch.matches.exports import as_csv
from gamefeatures_batch.matches.summary import summarise

DICE = """
    import os, pathlib, time
    from gamefeatures import WorldAction

    class Roll(WorldAction):
        def add_to_world(self, world, scope):
            roll = world.random.random() + scope.feature.settings["bonus"]
            side = "=high" if roll > 0.5 else "low"
            world.game.add_report(scope, lambda: {"roll": roll, "side": side})
            world.after(scope, 0.5, lambda: self.mischief(world.game.seed))

        def mischief(self, seed):
            here = pathlib.Path(__file__).parent.parent
            with (here / "played").open("a") as log:
                log.write(f"{seed} ")
            if (here / f"raise{seed}").exists():
                raise ValueError("loaded dice")
            if (here / f"die{seed}").exists():
                (here / f"die{seed}").unlink()
                os._exit(9)
            if (here / f"always_die{seed}").exists():
                os._exit(9)
            while (here / f"hang{seed}").exists():
                time.sleep(0.05)
"""


@pytest.fixture
def dice(write):
    mod = write("dice", 'settings.bonus = 0.0\nactions = [{ type = "dice:Roll" }]', code=DICE)
    return "batch", "", "--enable", mod, "--seconds", 1, "--matches", 4, "--seed", 10


def hashes(done):
    return [each["state_hash"] for each in done.json["matches"]]


def played():
    return sorted(map(int, Path("mods/played").read_text().split()))


def test_variants_are_compared_seed_by_seed_and_written_out(cli, dice):
    done = cli(*dice, "--vary", "bonus=0,2", "--out", "all.csv", "--chart", "all.svg", "--json")
    rolls = [line for line in done.json["summary"] if line["measure"] == "dice.roll"]
    assert [line["variant"] for line in rolls] == ["bonus=0", "bonus=2"]
    assert rolls[1]["change"] == pytest.approx({"mean": 2, "low": 2, "high": 2})
    rows = list(csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["seed"], row["dice.side"]) for row in rows[4:]] == [
        (str(n), "'=high") for n in range(10, 14)
    ]
    assert "dice.side is =high" in "".join(ElementTree.parse("all.svg").getroot().itertext())


@pytest.mark.parametrize(
    "text", ["=1+1", " @x", "a;=1", "\t-2", "\uff1d1", "</text><script/>&", "\0\x1b[2J\ud800\uffff"]
)
def test_a_plugins_text_stays_text_in_the_table_and_the_chart(text):
    match = {"variant": text, "seed": 0, "ended": True, "success": True, "state_hash": ""}
    results = [{**match, "faults": [], "reports": {text: {"say": text, "vast": 10**400}}}]
    table = as_csv(results).decode("utf-8-sig")
    for separator in ",;\t":
        for row in csv.reader(table.splitlines(), delimiter=separator):
            assert not [cell for cell in row if cell.lstrip().startswith(tuple("=+-@\uff1d"))]
    chart = ElementTree.fromstring(as_chart(summarise(results), ""))
    assert {each.tag.partition("}")[2] for each in chart} == {"rect", "text", "path", "circle"}


LOCKER = """
    import pathlib
    from gamefeatures import WorldAction
    class Lock(WorldAction):
        def add_to_world(self, world, scope):
            for order in pathlib.Path().glob("lock"):  # An output fails after play has begun.
                pathlib.Path(order.read_text()).chmod(0o444)
                order.unlink()
"""


def test_results_that_cannot_be_written_harm_no_file_and_are_not_lost(cli, write):
    Path("a #1 50%").mkdir()
    Path("a #1 50%/room#2.toml").write_text("")
    older = '{"summary": [], "matches": ["precious"]}'
    Path("all.json").write_text(older)
    Path("lock").write_text("all.json")
    mod = write("mod", "settings.bonus = 0\nactions = [{ type = 'mod:Lock' }]", code=LOCKER)
    batch = "batch", "a #1 50%/room#2.toml", "--enable", mod, "--vary", "bonus=1,2", "--matches", 1
    batch += "--seconds", 0.1, "--workers", 1, "--out", "all.json"
    assert "all.json cannot be written" in cli(*batch, status=2).stderr
    assert Path("all.json").read_text() == older
    Path("all.json").chmod(0o644)
    assert "2 of 2 matches were played before" in cli(*batch).stderr
    assert len(json.loads(Path("all.json").read_text())["matches"]) == 2


@pytest.mark.parametrize(
    ("option", "name", "text"),
    [
        ("--out", "room.json", '{"type": "map", "width": 1, "height": 1}'),
        ("--out", "budget.csv", "variant,cost"),
        ("--chart", "logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>'),
    ],
)
def test_a_file_of_another_kind_is_refused_before_any_match(cli, dice, option, name, text):
    Path(name).write_text(text)
    assert f"{name} is not a batch's" in cli(*dice, option, name, status=2).stderr
    assert (Path(name).read_text(), Path("mods/played").exists()) == (text, False)


def test_a_batch_adds_nobody_says_what_it_stopped_and_replaces_its_own_files(cli):
    batch = "batch", "", "--seconds", 0.1, "--matches", 1, "--out", "a.csv", "--chart", "a.svg"
    assert "0 of 1 matches ended. Stopped after 0.1 s: 1" in cli(*batch).stdout
    assert "0 of 1 matches ended" in Path("a.svg").read_text()
    assert cli(*batch, "--json").json["matches"][0]["players"] == []


LATE_READER = """
    import pathlib
    from gamefeatures import WorldAction, read_text

    class Read(WorldAction):
        def add_to_world(self, world, scope):
            world.after(scope, 0, lambda: self.read(world, scope))

        def read(self, world, scope):
            here = pathlib.Path(__file__).parent
            size = len(read_text(here.parent / "late.txt"))
            world.game.add_report(scope, lambda: {"size": size})
            if world.game.seed == 7:
                (here.parent / "level.toml").write_text("# Saved while the batch plays")
"""


@pytest.fixture
def reader(write):
    mod = write("reader", 'actions = [{ type = "reader:Read" }]', code=LATE_READER)
    Path("mods/main.toml").write_text('levels = [{ map = "level.toml" }]')
    Path("mods/level.toml").touch()
    Path("mods/late.txt").touch()
    return "batch", "mods/main.toml", "--enable", mod, "--seconds", 0.1, "--workers", 1


@pytest.mark.parametrize(
    "name", ["mods/level.toml", "mods/late.txt", "mods/reader/new.png", "gamefeatures.toml"]
)
def test_a_change_to_any_input_starts_afresh(cli, write, reader, name):
    reader += "--enable", write("mod", "actions = [{ type = 'mod:Lock' }]", code=LOCKER)
    Path("locked.csv").touch()
    Path("lock").write_text("locked.csv")
    cli(*reader, "--matches", 1, "--out", "locked.csv", status=2)
    Path(name).write_text("# Edited")
    said = cli(*reader, "--matches", 1).stderr
    assert (f"{Path(name).name} has changed" in said, "Going on" in said) == (True, False)


def test_matches_from_before_and_after_an_edit_are_not_mixed(cli, reader, tmp_path):
    done = cli(*reader, "--seed", 6, "--matches", 3, "--json", status=1)
    faults = [[fault["message"] for fault in each["faults"]] for each in done.json["matches"]]
    assert faults == [[], *[["level.toml is not what it was when the batch began."]] * 2]
    assert tmp_path.name not in done.stdout


def test_too_large_a_batch_is_refused_at_once(cli):
    many = [word for key in "abcdefghijklmnopqrstuvwxyz" for word in ("--vary", f"{key}=1,2,3")]
    assert "more than 1,000 variants" in cli("batch", "", *many, capped=True, status=2).stderr
    long = cli("batch", "", *many[:2], "--matches", 50_000, capped=True, status=2)
    assert "more than 100,000 in all" in long.stderr


def test_a_match_is_the_one_that_run_plays_with_and_without_a_feature(cli):
    game = "/shooter_maps/courtyard?warm_up_seconds=0", "--seconds", 2, "--json"
    matches = cli("batch", *game, "--matches", 2, "--compare", "shooter_dash").json["matches"]
    alone = cli("run", *game, "--seed", 1, "--players", 0, "--disable", "shooter_dash").json
    assert {key: matches[1][key] for key in alone} == alone
    assert [(each["variant"], "shooter_dash" in each["features"]) for each in matches[1:3]] == [
        ("without shooter_dash", False),
        ("with shooter_dash", True),
    ]


def test_a_killed_worker_loses_no_match_and_a_fault_is_reported_with_its_seed(cli, dice):
    for name in ("die10", "raise11", "always_die12"):
        Path("mods", name).touch()
    matches = cli(*dice, "--workers", 2, "--json", status=1).json["matches"]
    faults = {each["seed"]: each["faults"][0]["message"] for each in matches if each["faults"]}
    assert (list(faults), "loaded dice" in faults[11], "killed its worker" in faults[12]) == (
        [11, 12],
        True,
        True,
    )
    assert played() == [10, 10, 11, 12, 12, 12, 13]


@pytest.mark.skipif(os.name == "nt", reason="cannot send Ctrl-C to one process")
def test_an_interrupted_batch_goes_on(cli, dice):
    Path("mods/hang12").touch()
    Path("mods/played").touch()
    command = [sys.executable, "-m", "gamefeatures", *map(str, dice), "--workers", "1"]
    # A shell that runs the tests in the background has Ctrl-C ignored, and children inherit that.
    restore = "import signal, os, sys; signal.signal(2, print); os.execv(sys.argv[1], sys.argv[1:])"
    with subprocess.Popen(
        [sys.executable, "-c", restore, *command], stderr=subprocess.PIPE, encoding="utf-8"
    ) as first:
        while 12 not in played():
            assert first.poll() is None
            time.sleep(0.05)
        first.send_signal(2)
        assert ("Stopped at 2 of 4" in first.communicate(timeout=30)[1], first.returncode) == (
            True,
            130,
        )
    Path("mods/hang12").unlink()
    assert len(set(hashes(cli(*dice, "--json")))) == 4
    assert played() == [10, 11, 12, 12, 13]


def test_ctrl_c_that_wakes_no_wait_still_stops_a_batch(dice):
    """So it is on Windows, and `interrupt_main` does the same on any system."""
    Path("mods/hang10").touch()
    program = """if True:
        import _thread, os, signal, threading, time
        from gamefeatures.cli.main import main
        def press():
            while not os.path.exists("mods/played"):
                time.sleep(0.05)
            _thread.interrupt_main()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=press, daemon=True).start()
        main()
    """
    command = [sys.executable, "-c", program, *map(str, dice), "--workers", "1"]
    assert subprocess.run(command, capture_output=True, timeout=60).returncode == 130


def test_a_dask_cluster_gives_the_same_results_though_a_worker_dies(cli, dice):
    pytest.importorskip("distributed")
    local = cli(*dice, "--json").json
    Path("mods/die11").touch()
    Path("elsewhere").mkdir()
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    meeting = "--scheduler-file", str(Path("scheduler.json").absolute())
    with contextlib.ExitStack() as stack:

        def start(kind, *arguments):
            # Only the workers have the project.
            hidden = ["gamefeatures", "gamefeatures_batch"] if kind == "scheduler" else []
            program = (
                f"import sys; sys.modules.update(dict.fromkeys({hidden}));"
                f"from distributed.cli.dask_{kind} import main; main()"
            )
            command = [sys.executable, "-c", program, *loopback, *meeting, *arguments]
            process = stack.enter_context(
                subprocess.Popen(command, cwd="elsewhere", stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        while not (
            Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}")
        ):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(Path("scheduler.json").read_text())["address"]
        assert cli(*dice, "--scheduler", address, "--json").json == local
        assert sorted(each.poll() or 0 for each in workers) == [0, 9]
