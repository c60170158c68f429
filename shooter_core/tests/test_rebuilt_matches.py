import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("rebuilt_matches.py")
CASES = [
    *("elimination", "control points", "topdown", "input", "add-ons", "maps", "patches"),
    *("refusals", "bots", "keycards", "streaming", "trials"),
]


@pytest.mark.parametrize("case", CASES)
def test_a_match_that_is_made_again_keeps_its_state_and_plays_on_alike(case):
    done = subprocess.run([sys.executable, SCRIPT, case], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
