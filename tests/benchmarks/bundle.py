"""Bundles three games and tries them: `python tests/benchmarks/bundle.py FOLDER [GAME…]`.

Each is unpacked from its zip file and started with an empty environment. It must reach the unfrozen
game's state hash, take a new mod, and play in a window, of which FOLDER gets screenshots. Start-up
is the CPU time of all its processes, to the unfrozen game's, at the best of several turns.
It needs Xvfb, xdotool and unzip.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from PIL import ImageGrab

GAMES = {
    "Skirmish": "/shooter_maps/warehouse",
    "Outpost": "/outpost/meadow",
    "Comet": "/comet/island",
}
TURNS = 3
LIMIT = 1.5
UNFROZEN = [str(Path(sys.executable).with_name("gamefeatures"))]
PLAIN_TITLE = {"LC_ALL": "C"}  # xdotool cannot read the title that SDL sets under C.UTF-8.
MANIFEST = """
[[actions]]
type = "AddWidgets"
widgets = [{ type = "later:Note", slot = "HUD.Slot.Left" }]
"""
CODE = """
import sqlite3
from gamefeatures import Widget

class Note(Widget):
    def view(self):
        return f"A later mod, with SQLite {sqlite3.sqlite_version}"
"""


def output(command, folder, variables=None):
    return subprocess.check_output(command, cwd=folder, env=variables, text=True)


def make(name, work):
    project = work / name.lower()
    shutil.rmtree(project, ignore_errors=True)
    if name == "Comet":
        output([*UNFROZEN, "new", "comet", "--game"], work)
    else:
        project.mkdir()
        (project / "gamefeatures.toml").write_text(f'first_map = "{GAMES[name]}"')
    command = [*UNFROZEN, "bundle", "--name", name, "--out", "../out", "--zip", "--json"]
    made = json.loads(output(command, project))
    print(f"{name}: {made['bytes'] / 1e6:.0f} MB, zipped {made['zip_bytes'] / 1e6:.0f} MB")
    output(["unzip", "-qo", f"out/{name}.zip", "-d", "Meine Spiele ö"], work)
    return project, work / "Meine Spiele ö" / name / name


def window(title, variables):
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", f"^{title}$"]
    return subprocess.check_output(search, env=os.environ | variables, timeout=120).split()[0]


def cpu_time(process):
    usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def until_window(command, folder, title, variables):
    with subprocess.Popen(command, cwd=folder, env=variables) as game:
        search = ["xdotool", "search", "--name", f"^{title}$"]
        while subprocess.run(search, env=os.environ | variables, capture_output=True).returncode:
            assert game.poll() is None
            time.sleep(0.05)
        game.terminate()
        return cpu_time(game)


def timed(command, folder, variables):
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL) as game:
        return cpu_time(game)


def play(name, program, work, variables):
    def xdotool(*words):
        subprocess.run(["xdotool", *words], env=os.environ | variables, check=True)

    with subprocess.Popen([program], cwd="/", env=variables) as game:
        try:
            xdotool("windowfocus", window(name, variables), "sleep", "4")
            ImageGrab.grab(xdisplay=variables["DISPLAY"]).save(work / f"{name}-title.png")
            for _ in range(2):  # New game, and Start.
                xdotool("key", "Return", "sleep", "3")
            xdotool("sleep", "3", "keydown", "d", "sleep", "1", "keyup", "d")
            ImageGrab.grab(xdisplay=variables["DISPLAY"]).save(work / f"{name}-game.png")
            assert game.poll() is None
        finally:
            game.terminate()


def trial(name, work, display):
    project, program = make(name, work)
    shutil.rmtree(data := work / f"{name}-data", ignore_errors=True)
    variables = {"GAMEFEATURES_DATA": str(data), "DISPLAY": display}
    sides = ([program], "/"), (UNFROZEN, project)
    run = ["run", GAMES[name], "--json", "--seconds"]
    ours, theirs = (json.loads(output([*e, *run, "5"], at, variables)) for e, at in sides)
    assert ours["state_hash"] == theirs["state_hash"]
    turns = [
        [timed([*each, *run, "0"], at, variables) for each, at in sides]
        + [until_window([program], "/", name, variables)]
        + [until_window([*UNFROZEN, "play"], project, name, variables | PLAIN_TITLE)]
        for _ in range(TURNS)
    ]
    best = [min(each) for each in zip(*turns, strict=True)]
    ratios = best[0] / best[1], best[2] / best[3]
    print(f"  hash {ours['state_hash']}; start of `run` {ratios[0]:.2f}, window {ratios[1]:.2f}")
    (mod := work / "later").mkdir(exist_ok=True)
    (mod / "feature.toml").write_text(MANIFEST)
    (mod / "__init__.py").write_text(CODE)
    output([program, "mods", "add", "./later"], work, variables)
    assert "later" in json.loads(output([program, *run, "1"], "/", variables))["features"]
    play(name, program, work, variables)
    return max(ratios) <= LIMIT


def main():
    (work := Path(sys.argv[1]).absolute()).mkdir(parents=True, exist_ok=True)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE) as server:
        try:
            display = f":{int(server.stdout.readline())}"
            passed = [trial(name, work, display) for name in sys.argv[2:] or GAMES]
        finally:
            server.terminate()
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
