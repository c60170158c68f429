"""Saves from the command line, and autosaves."""

from pathlib import Path

import pytest

from gamefeatures_saves import Autosaver, Slots, read_summary

MATCH = "/shooter_maps/warehouse?bots=5?warm_up_seconds=0"


def test_a_match_goes_on_in_another_process(cli):
    saved = cli(
        "run", MATCH, "--enable", "parry", "--seconds", 8, "--save", "a.save", "--json"
    ).json
    done = cli("run", "--load", "a.save", "--seconds", 0, "--json")
    same = ("map", "experience_source", "features", "ticks", "players", "reports")
    assert ([done.json[key] for key in same], done.stderr) == ([saved[key] for key in same], "")
    first, second = (cli("run", "--load", "a.save", "--seconds", 3, "--json").json for _ in "12")
    assert (first, first["ticks"]) == (second, 11 * 60)


def test_a_bad_target_or_no_game_is_refused_before_any_play(cli):
    Path("notes.txt").write_text("Mine")
    assert "not a saved game" in cli("run", "", "--save", "notes.txt", status=2).stderr
    assert "Missing argument 'URL'" in cli("run", "--save", "a.save", status=2).stderr


def test_autosaves_take_turns(engine):
    game, slots = engine.open("?saves.autosave_seconds=1"), Slots("slots")
    saver = Autosaver(game, lambda: slots.next_autosave(3))
    for _ in range(5):
        game.advance(seconds=1)
        saver.wait()
    assert [each.summary.game.ticks for each in slots.all()] == [300, 240, 180]


def test_an_autosave_is_of_its_moment_and_a_failed_one_is_reported(farm):
    game, reports, paths = farm.open(), [], [Path("a.save"), Path("nowhere/b.save")]
    saver = Autosaver(game, lambda: paths.pop(0), report=lambda *end: reports.append(end))
    for _ in range(2):
        farm.purse.held = [1]
        saver.start()
        farm.purse.held.append(2)
    game.close()
    assert (reports[0], "no such folder" in str(reports[1][1])) == ((Path("a.save"), None), True)
    Path("a.save").rename("farm.save")
    farm.load()
    assert (farm.purse.held, read_summary("farm.save").label.title) == ([1], "Autosave")


@pytest.mark.parametrize("title", ["../up", "CON", "a" * 200, "Ärger?", "日本", ""])
def test_any_title_has_a_file_of_its_own_in_the_folder(title):
    slots = Slots("slots")
    path = slots.named(title)
    assert (path.parent, path.name.isascii(), len(path.name) < 60) == (Path("slots"), True, True)
    assert slots.named(title.upper()) == path != slots.named(f"{title}!")


def test_a_mod_that_a_save_lacks_is_named_unless_it_was_switched(cli, write):
    cli("run", "", "--seconds", 0, "--save", "a.save")
    cli("mods", "add", write("lantern", parent="files"))
    again = ("run", "--seconds", 0, "--load")
    assert "`--enable lantern`" in cli(*again, "a.save", "--save", "b.save").stderr
    assert cli(*again, "b.save").stderr == ""
    for switch in ("--enable", "--disable"):
        assert cli(*again, "a.save", switch, "lantern").stderr == ""
