"""The kernel stands alone, and each layer above it loads on first use."""

import subprocess
import sys
from pathlib import Path

LOADED = "print(*(name for name in sys.modules if name.startswith('gamefeatures.')))"


def modules_after(code):
    command = [sys.executable, "-c", f"import sys\n{code}\nprint()\n{LOADED}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return {name.partition(".")[2] for name in done.stdout.splitlines()[-1].split()}


def test_the_kernels_own_tests_pass_with_no_layer_imported():
    folder = str(Path(__file__).parent / "kernel")
    options = [folder, "--confcutdir", folder, "-n0", "-q", "-p", "no:cacheprovider"]
    loaded = modules_after(f"import pytest\nassert pytest.main({options!r}) == 0")
    assert {name.partition(".")[0] for name in loaded} == {"kernel"}


def test_an_empty_game_loads_no_layer_that_it_does_not_use():
    loaded = modules_after("import gamefeatures; gamefeatures.Engine().open('').advance(ticks=1)")
    unused = ("abilities", "players.hud", "maps.levels", "game.travel", "game.reloading")
    assert "kernel.world.world" in loaded
    assert not loaded & {*unused, "replication", "packages", "cli", "testing"}
