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
from gamefeatures_batch.matches.summary import mean, share, summarise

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


def test_the_intervals_are_those_of_the_textbook():
    assert mean([1, 2, 3]) == pytest.approx((2, -0.4841, 4.4841), abs=1e-3)
    assert mean(range(10)) == pytest.approx((4.5, 2.3341, 6.6659), abs=1e-3)
    assert share([1] * 10) == pytest.approx((1, 0.7225, 1), abs=1e-3)
    assert mean([7]) == (7, None, None)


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
    chart = ElementTree.fromstring(as_chart(summarise(results)))
    assert {each.tag.partition("}")[2] for each in chart} == {"rect", "text", "path", "circle"}


def test_results_that_cannot_be_written_harm_no_file_and_are_not_lost(cli, write):
    Path("a #1 50%").mkdir()
    Path("a #1 50%/room#2.toml").write_text("")
    Path("all.json").write_text("precious")
    mod = write("mod", "settings.bonus = 0")
    batch = "batch", "a #1 50%/room#2.toml", "--enable", mod, "--vary", "bonus=1,2", "--matches", 1
    batch += "--seconds", 0.1, "--workers", 1, "--out", "all.json"
    assert "all.json cannot be written" in cli(*batch, disk=1000, status=2).stderr
    assert Path("all.json").read_text() == "precious"
    assert "2 of 2 matches were played before" in cli(*batch).stderr
    assert len(json.loads(Path("all.json").read_text())["matches"]) == 2


def test_too_large_a_batch_is_refused_at_once(cli):
    many = [word for key in "abcdefghijklmnopqrstuvwxyz" for word in ("--vary", f"{key}=1,2,3")]
    assert "more than 1,000 variants" in cli("batch", "", *many, capped=True, status=2).stderr
    long = cli("batch", "", *many[:2], "--matches", 50_000, capped=True, status=2)
    assert "more than 100,000 in all" in long.stderr


def test_a_match_is_the_one_that_run_plays_with_and_without_a_feature(cli):
    game = "/shooter_maps/courtyard?warm_up_seconds=0", "--seconds", 2, "--json"
    matches = cli("batch", *game, "--matches", 2, "--compare", "shooter_dash").json["matches"]
    alone = cli("run", *game, "--seed", 1, "--disable", "shooter_dash").json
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


def test_a_dask_cluster_gives_the_same_results_though_a_worker_dies(cli, dice):
    pytest.importorskip("distributed")
    local = cli(*dice, "--json").json
    Path("mods/die11").touch()
    Path("elsewhere").mkdir()
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    meeting = "--scheduler-file", str(Path("scheduler.json").absolute())
    with contextlib.ExitStack() as stack:

        def start(kind, *arguments):
            command = [
                sys.executable,
                "-m",
                f"distributed.cli.dask_{kind}",
                *loopback,
                *meeting,
                *arguments,
            ]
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
