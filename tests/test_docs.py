"""The examples in the README and the manual run, and their links lead somewhere."""

import re

import pytest
from pages import PAGES, ROOT, blocks, carry_out


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [p for p in PAGES if any(b.runs for b in blocks(p))], ids=name)
def test_the_examples_run(page, cli):
    for block in blocks(page):
        carry_out(block, cli)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / (file or page.name)).read_text("utf-8", errors="replace")
        headings = [re.sub(r"[^\w -]", "", each) for each in re.findall(r"^#+ (.*)", text, re.M)]
        assert not anchor or anchor in [each.lower().replace(" ", "-") for each in headings], file


def test_no_block_hides_its_file_name_where_plain_markdown_does_not_show_it():
    assert [name(p) for p in PAGES for block in blocks(p) if " " in block.language] == []
