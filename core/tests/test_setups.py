"""What two machines must have alike to play one game, and what they need not."""

import shutil
from pathlib import Path

import pytest

from gamefeatures import Engine, FeatureError

FILES = {"effects/glow.toml": "duration = 1", "loot.txt": "axe", "art/a.png": "a"}


@pytest.fixture
def theirs(engine, write):
    """Return a copy of a feature's folder, and a function that follows our game with that copy."""
    ours = write("candles", files=FILES)
    game = engine.open(enable=[ours])
    for path in ("loot.txt", "art/a.png"):
        engine.features["candles"].read(path)
    copy = Path(shutil.copytree(ours, "theirs/candles"))

    def follow():
        with Engine() as other:
            other.features.register(copy)
            return other.open(setup=game.setup).features

    return copy, follow


@pytest.mark.parametrize(
    "stray",
    ["a.tiled-session", "#feature.toml#", "effects/glow.toml.orig", "TODO.txt", "art/a.png"],
)
def test_a_file_that_is_no_game_data_may_differ(theirs, stray):
    copy, follow = theirs
    (copy / stray).write_text("b")
    assert follow() == ["candles"]


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("effects/glow.toml", "duration = 2", "effects/glow.toml is different"),
        ("effects/glow.toml", None, "effects/glow.toml is missing"),
        ("effects/new.toml", "", "effects/new.toml is only here"),
        ("loot.txt", "bow", "loot.txt is different"),
    ],
)
def test_a_real_difference_is_named_by_file(theirs, path, text, message):
    copy, follow = theirs
    (copy / path).unlink() if text is None else (copy / path).write_text(text)
    with pytest.raises(FeatureError, match=rf"(?s){message}.*--enable PATH"):
        follow()


@pytest.mark.parametrize(
    ("enable", "side"),
    [
        (["server"], "server"),
        (["client"], "client"),
        (["server", "client"], "both"),
        (["server", "both"], "both"),
        (["server", "library"], "both"),
    ],
)
def test_a_dependency_has_the_sides_of_those_that_need_it(engine, add, enable, side):
    add("base")
    add("library", 'requires = ["base"]')
    for name in ("server", "client", "both"):
        add(name, f'side = "{name}"\nrequires = ["library"]')
    sides = {each.name: each.side for each in engine.open(enable=enable).setup.features}
    assert sides["base"] == sides["library"] == side
