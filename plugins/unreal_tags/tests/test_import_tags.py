import contextlib
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamefeatures import GameFeaturesError
from gamefeatures_unreal_tags.command import _as_toml
from gamefeatures_unreal_tags.ini import read_ini
from gamefeatures_unreal_tags.table import read_csv
from gamefeatures_unreal_tags.tag_list import TagList

INI = r"""
[/Script/GameplayTags.GameplayTagsSettings]
ImportTagsFromConfig=True
; +GameplayTagList=(Tag="Commented.Out")
+GameplayTagRedirects=(OldTagName="Old",NewTagName="Status.Wet")
GameplayTagList=(Tag="Status.Wet",DevComment="Soaked, (très) \"cold\"")
+GameplayTagList=(Tag="Status.Dry",DevComment="")
+GameplayTagList=(Tag="Mistake")
-GameplayTagList=(Tag="Mistake")
+GameplayTagList=(Tag="status.wet",DevComment="Again.")
"""
TAGS = {"Status.Wet": 'Soaked, (très) "cold"', "Status.Dry": ""}
CSV = '---,Tag,DevComment\n0,Status.Wet,"Soaked, (très) ""cold"""\n1,Status.Dry,\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_ini_file(cli, encoding):
    Path("tags.ini").write_text(INI, encoding, newline="\r\n")
    result = cli("import-tags", "tags.ini", "--json").json
    assert result == {"tags": TAGS, "redirects": {"Old": "Status.Wet"}, "left_out": []}


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        f'Tag\n"Our" tags\n\n{CSV},,\n',
        'dev comment;TAG\n"Soaked, (très) ""cold""";Status.Wet\n;Status.Dry',
    ],
    ids=["as exported", "title and blank rows", "other separator and order"],
)
def test_a_csv_file(cli, text):
    Path("tags.csv").write_text(text, "utf-8")
    assert cli("import-tags", "tags.csv", "--json").json["tags"] == TAGS


def test_the_result_works_in_a_feature_and_replaces_no_file_unasked(cli, engine, write, world):
    Path("tags.ini").write_text(INI, "utf-8")
    folder = write(
        "team", files={"actors/sponge.toml": 'tags = ["Old"]', "tags/ours.toml": "# Mine"}
    )
    output = Path(folder, "tags/ours.toml")
    assert "--force" in cli("import-tags", "tags.ini", "-o", output, status=2).stderr
    assert output.read_text() == "# Mine"
    cli("import-tags", "tags.ini", "-o", output, "--force")
    assert cli("import-tags", "tags.ini").stdout == output.read_text("utf-8")
    engine.features.register(folder)
    assert world.data("team/sponge").tags == ("Status.Wet",)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ini", '\n+GameplayTagList=(Tag="A B")', "a.ini, line 2: 'A B' is not a tag"),
        ("a.ini", '+GameplayTagList=(Tag="A",DevComment="cut', "line 1: expected"),
        ("a.ini", '+GameplayTagRedirects=(OldTagName="A")', "`NewTagName` is missing"),
        ("a.ini", "[Other]\nKey=1", "no tags or redirects"),
        ("a.csv", "Name,Comment\nA,b", "no column `Tag`"),
        ("a.csv", "Tag,DevComment\nA,b, c", "line 2: it has more cells"),
        ("a.csv", 'Tag,DevComment\nA,"cut', "line 2: a quote is missing"),
        ("a.txt", "", "neither an .ini nor a .csv"),
    ],
)
def test_a_file_with_no_sound_entry_is_refused_naming_the_line(cli, name, text, message):
    Path(name).write_text(text)
    assert message in cli("import-tags", name, status=2).stderr


@pytest.mark.parametrize(
    ("name", "odd", "message"),
    [
        ("a.ini", '+GameplayTagList (Tag="X")', "`=` is missing"),
        ("a.ini", '+GameplayTagList=(Tag="X",tag="Y")', "`tag` is given twice"),
        ("a.ini", '+GameplayTagRedirects=(OldTagName="X Y",NewTagName="A")', "is not a tag"),
        ("a.ini", "+GameplayTagTableList=/Game/Ships\x1b.Ships", r"/Game/Ships\x1b.Ships"),
        ("a.ini", '+RestrictedConfigFiles=(RestrictedConfigName="Ours.ini")', "Ours.ini"),
        ("a.csv", ",note", "its `Tag` is empty"),
        ("a.csv", 'X,"cut', "a quote is missing"),
        ("a.csv", 'X,"a"b', "a quote is missing"),
    ],
)
def test_an_odd_entry_is_named_and_the_rest_converts(cli, name, odd, message):
    ini = f'+GameplayTagList=(Tag="A");\n{odd}\n+GameplayTagList=(Tag="B")\n'
    Path(name).write_text(ini if name == "a.ini" else f"Tag,DevComment\n{odd}\nA,\nB,\n")
    said = cli("import-tags", name, "-o", "tags.toml").stdout
    written = Path("tags.toml").read_text("utf-8")
    assert tomllib.loads(written) == {"tags": {"A": "", "B": ""}}
    for text in (said, written):
        assert f"Left out: {name}, line 2: " in text
        assert message in text


def read(reader, text):
    found = TagList()
    reader(text, "a", found)
    found.check_chains()
    return found


def test_an_ini_files_keys_may_be_spelt_another_way():
    text = '\r + gameplay_tag_list = ( TAG = A.B , dev-comment = "x" )\r'
    assert read(read_ini, text).tags == {"A.B": "x"}


def chain(numbers):
    return "\n".join(f"GameplayTagRedirects=(OldTagName=T{n},NewTagName=T{n + 1})" for n in numbers)


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_ini, chain(range(101)), "the limit of 100 times"),
        (read_csv, "Tag,TAG\nA,B", "names two columns"),
        (read_csv, "Tag" + "\n" * 1_000_001, "more than 1,000,000 lines"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_what_is_unclear_or_too_much_is_refused(reader, text, message):
    with pytest.raises(GameFeaturesError, match=message):
        read(reader, text)


def test_long_blanks_and_long_chains_are_refused_quickly(cli):
    Path("a.ini").write_text(f'GameplayTagList=(Tag={" " * 10**6}")')
    Path("b.ini").write_text(chain(range(100_000, 0, -1)))
    assert "cannot read" in cli("import-tags", "a.ini", status=2, capped=True).stderr
    assert "limit of 100" in cli("import-tags", "b.ini", status=2, capped=True).stderr


def test_neither_a_full_disk_nor_force_costs_a_file(cli):
    Path("tags.ini").write_text(INI, "utf-8")
    Path("ours.toml").write_text("# Mine")
    command = "import-tags", "tags.ini", "--force", "-o"
    assert "is being read" in cli(*command, "./tags.ini", status=2).stderr
    assert "It is unchanged" in cli(*command, "ours.toml", status=2, disk=9).stderr
    Path("feature.toml").write_text("requires = []")
    assert "is not a file of tags" in cli(*command, "feature.toml", status=2).stderr
    kept = {file.name: file.read_text("utf-8") for file in Path().glob("*.*")}
    assert kept == {"tags.ini": INI, "ours.toml": "# Mine", "feature.toml": "requires = []"}


@pytest.mark.parametrize(
    ("name", "text", "replaced"),
    [
        ("feature.toml", '[tags]\nA = ""', False),
        ("gamefeatures.toml", "# Nothing yet", False),
        ("draft.toml", '[tags]\nA = ""\n[settings]\nx = 1', False),
        ("mode.toml", "# A licence\n" * 500 + 'title = "Mode"', False),
        ("notes.md", "# A heading", False),
        ("old.toml", 'Tags.A = ""\nredirects.B = "A"', True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_force_replaces_only_what_is_wholly_a_file_of_tags(cli, name, text, replaced):
    Path("tags.ini").write_text(INI, "utf-8")
    Path(name).write_text(text)
    cli("import-tags", "tags.ini", "--force", "-o", name, status=0 if replaced else 2)
    assert (Path(name).read_text("utf-8") != text) == replaced


PIECES = st.sampled_from([*'",;()=\\\n\r +-!.\x1b\x9b\u202e', "Tag", ""])


@pytest.mark.parametrize(("reader", "text"), [(read_ini, INI), (read_csv, CSV)], ids=["ini", "csv"])
@given(edits=st.lists(st.tuples(st.integers(0, 999), st.integers(0, 3), PIECES), max_size=4))
def test_a_damaged_file_is_refused_or_becomes_toml_that_is_safe_to_print(reader, text, edits):
    for index, length, piece in edits:
        start = index % len(text)
        text = text[:start] + piece + text[start + length :]
    with contextlib.suppress(GameFeaturesError):
        found = read(reader, text)
        written = _as_toml({"tags": found.tags})
        assert tomllib.loads(written).get("tags", {}) == found.tags
        assert written.replace("\n", "").isprintable()
