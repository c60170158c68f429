"""After a change to a public name or its docstring, run `python tests/reference.py`."""

import pytest
import reference


def test_every_public_name_and_method_has_a_docstring():
    assert reference.undocumented() == []


@pytest.mark.parametrize("title", reference.PAGES)
def test_the_reference_is_up_to_date(title):
    assert reference.page_path(title).read_text(encoding="utf-8") == reference.page(title)
