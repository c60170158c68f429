"""The screens for saves, under a host that has no window."""

import os
import threading
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from gamefeatures import DataError
from gamefeatures.commands import Launch
from gamefeatures_saves import Label, Slots, read_picture, read_summary, save

COUNTER = """
from dataclasses import dataclass
from gamefeatures import Component
@dataclass
class Count(Component):
    n: int = 0
    def tick(self, dt): self.n += 1
"""
COUNTS = """
version = "1.2"
[[actions]]
type = "AddComponents"
to = "gamefeatures:GameState"
components = ["counter:Count"]
"""


class TextHost:
    """A second renderer, which reads widgets as text."""

    def __init__(self, command, at_title):
        self.command, self.told, self.picture = command, [], lambda: b"picture"
        self._begin(command.engine.open(command.url) if at_title else command.open(), at_title)

    def _begin(self, game, at_title=False):
        self.game, self.at_title, self.keys = game, at_title, {}
        self.game_name, self.views, self.screens = "", {}, {}
        self.hosting = {}
        self.command.begin(game)
        self.command.show(game, self)

    def add_part(self, scope, name, view, order=None):
        self.views[name] = view

    def add_screen(self, scope, name, make):
        self.screens[name] = make

    def parts(self, screen, *about):
        return {name: view() for name, view in self.views.items() if name.startswith(screen)}

    def on_key(self, scope, key, call):
        self.keys[key] = call

    def show(self, screen):
        widget = self.screens[screen]() if isinstance(screen, str) else screen
        self.hud.add(self.game.world.scope, widget, "HUD.Layer.Menu")

    def tell(self, text, *, good=True):
        self.told.append(text)

    def thumbnail(self):
        return self.picture

    def switch_to(self, game):
        self.leave()
        self._begin(game)

    def leave(self):
        self.command.end(self.game)
        self.game.close()

    @property
    def hud(self):
        return self.game.local_player.hud

    @property
    def text(self):
        return self.hud.text("HUD.Layer.Menu")

    def entries(self):
        parts = self.parts("title" if self.at_title else "pause")
        return {each.label: each.on_click for each in parts.values() if each}

    def type(self, field, text):
        self.hud.enter(field, text)
        self.hud.click(field)

    def hear(self):
        """Wait for the next message."""
        known = len(self.told)
        while len(self.told) == known:
            self.game.advance(ticks=0)
        return self.told[-1]


@pytest.fixture
def host(engine):
    engine.features.load("saves")
    return lambda url="", at_title=False, **more: TextHost(
        Launch(engine, url, players=1, **more), at_title
    )


@pytest.fixture
def slots():
    return Slots()


def files(slots):
    return {each.path.stem: each.summary.game.ticks for each in slots.all()}


def put(game, path, title, hours_ago):
    save(game, path, label=Label(title, datetime.now(UTC) - timedelta(hours=hours_ago)))


def count(game):
    return next(each.n for each in game.game_state.components if hasattr(each, "n"))


def test_continue_takes_the_newest_whole_save_that_is_no_servers(host, game, slots):
    assert [*host(at_title=True).entries()] == ["Load"]
    for hours_ago, path in (3, slots.quick()), (2, slots.named("Server 1")):
        game.advance(ticks=1)
        put(game, path, "Mine", hours_ago)
    game.advance(ticks=1)
    put(game, slots.next_autosave(3, "server-7777"), "Server", 1)
    put(game, hurt := slots.named("Hurt"), "Hurt", 0)
    hurt.write_bytes(hurt.read_bytes().replace(b"state.msgpack", b"stale.msgpack"))
    title = host(at_title=True)
    title.entries()["Continue"]()
    assert (title.game.ticks, len(files(slots))) == (2, 4)


def test_continue_goes_once_its_save_is_deleted_after_asking(host, game, slots):
    put(game, slots.quick(), "Mine", 0)
    title = host(at_title=True)
    title.entries()["Load"]()
    for answer, left in ("Cancel", 1), ("Delete", 0):
        title.hud.click("Delete")
        assert 'Delete "Mine"?' in title.text
        title.hud.click(answer)
        assert len(files(slots)) == left
    assert "There are no saves" in title.text
    assert [*title.entries()] == ["Load"]


def test_a_name_that_is_taken_is_overwritten_only_after_asking(host, slots):
    playing = host()
    playing.entries()["Save"]()
    playing.type("Name", "")
    assert playing.hear() == 'Saved "Save 1"'
    playing.game.advance(ticks=5)
    playing.entries()["Save"]()
    assert 'Save as "Save 2"' in playing.text
    playing.type("Name", " SAVE  1")
    playing.hud.click("Cancel")
    assert [*files(slots).values()] == [0]
    playing.hud.click("Save 1")
    playing.hud.click("Overwrite")
    playing.hear()
    assert ([*files(slots).values()], playing.hud.focus) == ([5], None)
    assert read_picture(slots.named("Save 1")) == b"picture"


def test_many_saves_scroll_and_can_be_searched(host, game, slots, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda file: None)
    for number in range(200):
        game.advance(ticks=1)
        put(game, slots.named(f"Day {number}"), f"Day {number}", number)
    title = host(at_title=True)
    title.entries()["Load"]()
    assert title.text.count("[Day") == 24
    title.hud.click("Older")
    assert "[Day 47]" in title.text
    title.type("Search", "day 123")
    assert title.game.ticks == 124


def test_no_save_or_autosave_replaces_one_of_a_newer_format(game, slots):
    with zipfile.ZipFile(newer := slots.next_autosave(1), "w") as archive:
        archive.writestr("gamefeatures-save.json", '{"format": 99}')
    with pytest.raises(DataError, match="has a newer format, and was left as it is"):
        save(game, newer)
    assert slots.next_autosave(1).name == "auto-2.save"


def test_a_damaged_or_newer_save_shows_its_cause_and_changes_nothing(host, game, slots):
    save(game, slots.quick())
    slots.quick().write_bytes(slots.quick().read_bytes()[:200])
    with zipfile.ZipFile(slots.folder / "newer.save", "w") as archive:
        archive.writestr("gamefeatures-save.json", '{"format": 99}')
    playing = host()
    before = playing.game, playing.game.state_hash(), playing.game.engine.games
    playing.entries()["Load"]()
    assert "It is damaged" in playing.text
    assert "It has format 99" in playing.text
    playing.hud.click("newer")
    assert "Upgrade gamefeatures-saves." in playing.text
    playing.keys["f9"]()
    assert "its end is missing" in playing.text
    assert (playing.game, playing.game.state_hash(), playing.game.engine.games) == before


def test_a_missing_feature_is_named_and_its_state_comes_back_with_it(host, write, engine):
    folder = write("counter", COUNTS, code=COUNTER)
    first = host(enable=(folder,))
    first.game.advance(ticks=30)
    first.leave()
    engine.features.unregister("counter")
    without = host(at_title=True, enable=("./gone",))
    without.entries()["Continue"]()
    assert "Missing: counter 1.2" in without.text
    without.hud.click("Load without it")
    without.game.advance(ticks=10)
    without.leave()
    back = host(at_title=True, enable=(folder,))
    back.entries()["Continue"]()
    assert (back.game.ticks, count(back.game)) == (40, 30)


def test_what_a_player_switched_wins_over_the_command_line(host, write):
    playing = host(enable=(write("counter", COUNTS, code=COUNTER),))
    playing.game.set_experience(disable=["counter"])
    playing.keys["f5"]()
    playing.keys["f9"]()
    assert (playing.game.resumed, playing.game.features) == (True, [])


def test_a_loose_map_is_found_only_by_its_name(host):
    Path("land").mkdir()
    for name in ("room", "hall"):
        Path(f"land/{name}.toml").write_text('title = "Room"')
    playing = host("land/room.toml")
    playing.keys["f5"]()
    playing.keys["f9"]()
    assert playing.game.resumed
    playing.game.travel("land/hall.toml")
    playing.keys["f9"]()
    assert playing.game.map.endswith("room.toml")
    elsewhere = host("land/hall.toml")
    elsewhere.keys["f9"]()
    assert "Its map is the loose file room.toml" in elsewhere.text


def test_a_save_names_its_map_by_title_even_if_that_is_loose_or_gone(host, write, engine, cli):
    Path("room.toml").write_text('title = "Great Hall"')
    isle = write("isle", files={"maps/m1.toml": 'title = "Misty Isle"', "maps/far_bay.toml": ""})
    for url in ("room.toml", "/isle/m1", "/isle/far_bay"):
        host(url, enable=(isle,)).leave()
    engine.features.unregister("isle")
    title = host(at_title=True)
    title.entries()["Load"]()
    assert all(each in title.text for each in ("Great Hall", "Misty Isle", "Far bay"))
    listed = cli("saves", "list").stdout
    assert all(each in listed for each in ("Great Hall", "Misty Isle", "/isle/far_bay"))


def test_loading_keeps_this_machines_own_settings(host):
    playing = host("?saves.folder=elsewhere")
    playing.keys["f5"]()
    playing.keys["f9"]()
    assert (playing.game.resumed, Slots.of(playing.game).folder) == (True, Path("elsewhere"))


def test_saving_does_not_wait_for_the_disk_and_says_when_it_fails(host, slots, monkeypatch):
    def full(file):
        may_go_on.wait(30)
        raise OSError(28, "No space left on device")

    playing, may_go_on = host(), threading.Event()
    playing.keys["f5"]()
    playing.hear()
    monkeypatch.setattr(os, "fsync", full)
    for _ in range(2):
        playing.game.advance(ticks=3)
        playing.keys["f5"]()
    assert len(playing.told) == 1
    may_go_on.set()
    assert "No space left on device" in playing.hear()
    assert files(slots) == {"quick": 0}


def test_brief_visits_push_out_no_autosave_of_a_long_game(host, slots):
    long = host("?saves.autosave_seconds=25?saves.autosaves=2")
    for _ in range(2):
        long.game.advance(seconds=25)
        long.entries()["Load"]()  # It waits for the disk.
    long.game.advance(seconds=11)
    long.leave()
    for ticks in range(1, 5):
        (brief := host("?saves.autosaves=2")).game.advance(ticks=ticks)
        brief.leave()
    assert sorted(files(slots).values()) == [3, 4, 50 * 60, 61 * 60]


def test_the_autosave_that_is_loaded_is_not_the_one_that_is_replaced(host, game, slots):
    for number in range(3):
        put(game, slots.next_autosave(3, "brief"), f"Old {number}", 9 - number)
    playing = host()
    playing.entries()["Load"]()
    playing.hud.click("Old 0")
    assert read_summary(slots.folder / "brief-1.save").label.title == "Old 0"
    assert slots.all()[0].title == "Autosave"


def test_no_autosave_of_a_title_a_script_a_replay_or_a_game_that_is_over(host, game, slots):
    often = "?saves.autosave_seconds=0.1"
    over, replay = host(), host(often)
    over.game.end()
    replay._begin(game.engine.open(setup=replay.game.setup))
    assert [*replay.entries()] == ["Load"]
    replay.command.end(replay.game)
    never = host("?saves.autosave_seconds=0")
    for each in (host(often, at_title=True), host(often, seconds=9), over, never):
        each.game.advance(seconds=1)
        each.leave()
    assert not slots.folder.exists()


def test_leaving_a_game_just_as_it_was_saved_adds_no_autosave(host, slots):
    playing = host()
    playing.keys["f5"]()
    playing.leave()
    assert files(slots) == {"quick": 0}
