from pathlib import Path

import pytest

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
    assert result == {"tags": TAGS, "redirects": {"Old": "Status.Wet"}}


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        f"Our tags\n\n{CSV},,\n",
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
        ("a.csv", 'Tag,DevComment\nA,"cut', "Check its quotes"),
        ("a.txt", "", "neither an .ini nor a .csv"),
    ],
)
def test_a_broken_file_is_refused_naming_the_line(cli, name, text, message):
    Path(name).write_text(text)
    assert message in cli("import-tags", name, status=2).stderr
