"""All of the manual's pictures come from `art/manual.py`, which keeps them up to date."""

import importlib
import re

from pages import PAGES, ROOT


def test_the_script_makes_every_picture_that_a_page_shows(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "art")
    manual = importlib.import_module("manual")
    made = {manual.IMAGES / name for name in manual.PICTURES}
    shown = {
        (page.parent / link).resolve()
        for page in PAGES
        for link in re.findall(r"!\[[^]]+\]\(([^)]+)\)", page.read_text("utf-8"))
    }
    assert made == set(manual.IMAGES.iterdir())
    assert shown == made
