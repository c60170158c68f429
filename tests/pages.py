"""Reads the manual's pages, and carries out their examples as a reader would."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^(?:\*\*`([^`\n]+)`\*\*(, at the end)?\n\n)?```(.*)\n((?s:.*?))^```", re.M)


class Block(NamedTuple):
    """A block of code. It is a file if a line such as **`jetpack/feature.toml`** comes first."""

    file: str
    appends: str
    language: str
    text: str

    @property
    def runs(self):
        return self.language in ("python", "console") and not self.file


def blocks(page):
    return blocks_in(page.read_text(encoding="utf-8"))


def blocks_in(text):
    return [Block(*each) for each in BLOCK.findall(text)]


def carry_out(block, cli):
    """Write a file, run a script, or run a console's `gamefeatures`, `pytest` and `cd` lines."""
    if block.file:
        Path(block.file).parent.mkdir(parents=True, exist_ok=True)
        with Path(block.file).open("a" if block.appends else "w", encoding="utf-8") as file:
            file.write(f"\n{block.text}" if block.appends else block.text)
    elif block.language == "python":
        notices = python("-c", block.text).stderr.splitlines()
        unshown = [each for each in notices if f"# {each.split('. ')[0]}. " not in block.text]
        assert unshown == [], f"No comment in the example starts as these do: {unshown}"
    elif block.language == "console":
        for line in re.findall(r"^\$ (.*)", block.text, re.M):
            program, *arguments = shlex.split(line, comments=True)
            if program == "gamefeatures":
                cli(*arguments)
            elif program == "pytest":
                python("-m", "pytest", *arguments)
            else:
                assert program == "cd", f"Put `{line}` in an `sh` block, which is not run."
                os.chdir(*arguments)


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done
