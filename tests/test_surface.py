"""What programs depend on stays. After adding to it, run `python tests/surface.py`."""

import pytest
import surface


def test_no_public_name_signature_command_or_flag_goes_or_changes():
    promised = set(surface.SNAPSHOT.read_text(encoding="utf-8").splitlines())
    present = set(surface.snapshot())
    assert not sorted(promised - present), "Programs depend on these."
    assert not sorted(present - promised), "These are new. Are they meant to be public for good?"


def test_every_public_name_and_method_has_a_docstring():
    assert surface.undocumented() == []


@pytest.mark.parametrize("title", surface.PAGES)
def test_the_reference_is_up_to_date(title):
    assert surface.page_path(title).read_text(encoding="utf-8") == surface.page(title)
