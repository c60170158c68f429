"""A command replaces only a file of the kind that it writes, and never one that it reads."""

from pathlib import Path

import pytest

from gamefeatures import DataError
from gamefeatures.files import check_replaceable


def check(name, *inputs):
    check_replaceable(Path(name), "a poem", lambda start: start.startswith(b"O "), inputs)


@pytest.mark.parametrize("text", [None, "", "O rose"], ids=["absent", "empty", "same kind"])
def test_what_costs_nothing_else_may_be_replaced(text):
    if text is not None:
        Path("out").write_text(text)
    assert check("out", Path("absent")) is None


@pytest.mark.parametrize(("name", "text"), [("out", "Milk"), ("room.toml", ""), ("mod.py", "")])
def test_a_file_of_another_kind_is_refused(name, text):
    Path(name).write_text(text)
    with pytest.raises(DataError, match=f"{name} is not a poem, and was left as it is"):
        check(name)


def test_an_input_is_refused_under_any_name():
    Path("in").write_text("O rose")
    Path("out").hardlink_to("in")
    with pytest.raises(DataError, match="out is being read"):
        check("out", Path("in"))


def test_schema_replaces_its_own_files_and_writes_none_if_one_is_the_users(cli):
    cli("schema")
    cli("schema")
    Path("schemas/feature.schema.json").unlink()
    Path("schemas/maps.schema.json").write_text('{"type": "object"}')
    assert "maps.schema.json is not a schema that" in cli("schema", status=2).stderr
    assert Path("schemas/maps.schema.json").read_text() == '{"type": "object"}'
    assert not Path("schemas/feature.schema.json").exists()
