"""The examples in the README and docs run. A block with a title is a file for the others to use."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r'^```(\w*)(?: (?:title|(append))="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL
)


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def is_example(language, append, title):
    return language in ("python", "console") and not title


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(is_example(*block[:3]) for block in blocks(page))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, cli):
    for language, append, title, text in blocks(page):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            with Path(title).open("a" if append else "w", encoding="utf-8") as file:
                file.write(f"\n{text}" if append else text)
        elif language == "python":
            done = subprocess.run(
                [sys.executable, "-c", text], capture_output=True, encoding="utf-8"
            )
            assert (done.returncode, done.stderr) == (0, "")
        elif language == "console":
            for command in re.findall(r"^\$ gamefeatures (.*)", text, re.MULTILINE):
                cli(*shlex.split(command))
            if "$ pytest" in text:
                done = subprocess.run(
                    [sys.executable, "-m", "pytest"], capture_output=True, encoding="utf-8"
                )
                assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / (file or page.name)).read_text("utf-8", errors="replace")
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert not anchor or anchor in [each.lower().replace(" ", "-") for each in headings]
