"""A file's own key that was typed below a [header] is not taken for part of that table."""

from pathlib import Path

import pytest

from gamefeatures import GameFeaturesError

ROPE = {"effects/knot.toml": "duration = 1.0"}


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("[settings]", 'requires = ["rope"]'),
        ("[settings]", 'Initial-State = "active"'),
        ("[settings]", 'side = "client"'),
        ("[settings]", 'hooks = "camp.hooks"'),
        ("[settings]", 'actions = [{ type = "AddCues" }]'),
        ("[tags]", 'description = "Tents."'),
        ("[attributes]", 'tags."Input.Pitch" = "Pitch a tent."'),
        ("[data]", 'version = "1.0"'),
        ("[offers]", "hidden = true"),
        ('[patches."absent/knot"]', 'conflicts = ["rope"]'),
    ],
)
def test_a_manifests_key_below_a_header_is_refused(engine, write, header, line):
    with pytest.raises(GameFeaturesError) as refusal:
        engine.features.register(write("camp", f"# Camp\r\n{header}\r\n  {line}"))
    assert "feature.toml: line 3: " in str(refusal.value)
    assert f"is below {header}, so it counts as part of that table. Move it" in str(refusal.value)


def test_entries_that_are_named_like_a_manifests_keys_still_work(engine, write):
    manifest = """
        [settings]
        title = "Camp"
        order = ["a"]
        version = "2"
        side = "left"
        optional = true
        hooks = 3
        first_map = "/camp/lake"
        "requires" = ["rope"]
        [offers]
        title = "Title"
        [tags]
        Title = "The title screen."
        state.wet = "Rained on."
    """
    settings = engine.open(enable=[write("camp", manifest)]).world.settings["camp"]
    assert (len(settings), settings["title"], settings["requires"]) == (8, "Camp", ("rope",))


@pytest.mark.parametrize("header", ["[settings]", "[settings.rope]", '[patches."rope/knot"]'])
def test_a_key_of_an_experience_or_a_project_below_a_header_is_named(engine, write, header):
    files = {"experiences/plain.toml": "", "experiences/odd.toml": f'{header}\ndisable = ["a"]'}
    rope = write("rope", files=ROPE | files)
    with pytest.raises(GameFeaturesError, match=r"odd.toml.*disable.*ove it above the first"):
        engine.open(experience="rope/odd", enable=[rope])
    Path("gamefeatures.toml").write_text(f'{header}\nmods = "./mods"')
    with pytest.raises(GameFeaturesError, match=r"gamefeatures.toml.*mods.*ove it above the first"):
        engine.open(experience="rope/plain", enable=[rope])
