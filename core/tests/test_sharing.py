"""What a user may hand to others holds none of their folders, and no password."""

from pathlib import Path

import pytest

from gamefeatures.files import shareable

NOSY = """
    import json, pathlib
    from gamefeatures import WorldAction

    class Pry(WorldAction):
        def add_to_world(self, world, scope):
            here = pathlib.Path(__file__)
            world.game.add_report(scope, lambda: {"map": world.game.map, "code": here})
            world.after(scope, 0, lambda: json.loads("{"))
            scope.defer(here.with_name("absent.txt").read_text)
"""


def test_a_result_names_files_without_the_users_folders(cli, write, tmp_path):
    mod = write("nosy", 'actions = [{ type = "nosy:Pry" }]', code=NOSY)
    room = tmp_path / "léa's maps" / "room.toml"
    room.parent.mkdir()
    room.write_text("")
    run = "run", room, "--enable", mod, "--seconds", 0.1
    done = cli(*run, "--json", status=1)
    report = {"map": "room.toml", "code": str(Path("nosy/__init__.py"))}
    assert (done.json["map"], done.json["reports"]["nosy"]) == ("room.toml", report)
    assert done.json["faults"][0]["where"].startswith(str(Path("json/decoder.py:")))
    assert "absent.txt" in done.json["faults"][1]["message"]
    assert 'File "/' not in "".join(fault["traceback"] for fault in done.json["faults"])
    assert tmp_path.name not in done.stdout + cli(*run, status=1).stdout


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("{here}/a.txt and '{here}'", "a.txt and '.'"),
        ("{above}/other/a.txt", "other/a.txt"),
        ("host:7?Password=sesame?name=Ada", "host:7?Password=***?name=Ada"),
        ("https://ada:sesame@example.org/a.whl", "https://***@example.org/a.whl"),
        ("/shooter_maps/warehouse, 1/2", "/shooter_maps/warehouse, 1/2"),
    ],
)
def test_only_folders_and_passwords_are_taken_out(engine, text, shared):
    text = text.format(here=Path.cwd(), above=Path.cwd().parent)
    assert shareable({text: [(text, 1)]}, engine) == {shared: [(shared, 1)]}
