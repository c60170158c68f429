from pathlib import Path

import pytest

from gamefeatures import Engine, FeatureError, hookimpl


@pytest.fixture
def hooked(add):
    def hooked(body, head=""):
        code = f"import kit\nfrom gamefeatures import *\nkit.log.append('imported')\n{body}"
        return add("plug", f'hooks = "plug.hooks"\n{head}', files={"hooks.py": code})

    return hooked


def test_hooks_answer_only_while_their_feature_is_loaded(engine, add, hooked):
    hooked("@hookimpl\ndef gamefeatures_veto_feature(feature): return 'not today'")
    add("other")
    engine.features.load("plug")
    with pytest.raises(FeatureError, match='"other" was vetoed: not today'):
        engine.open(enable=["other"])
    engine.features.unload("plug")
    assert engine.open(enable=["other"]).features == ["other"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("@hookimpl\ndef gamefeatures_comands(): ...", 'Did you mean "gamefeatures_commands"'),
        ("def gamefeatures_commands(): ...", "never called without"),
        ("@hookimpl\ndef gamefeatures_read_map(fiel): ...", "fiel"),
    ],
)
def test_a_misspelt_hook_is_refused(engine, hooked, body, message):
    with pytest.raises(FeatureError, match=message):
        engine.features.load(hooked(body))


def test_a_hook_that_raises_names_its_feature(engine, hooked):
    engine.features.load(hooked("@hookimpl\ndef gamefeatures_choose_experience(): 1 / 0"))
    with pytest.raises(FeatureError, match="of plug raised ZeroDivisionError"):
        engine.open()


def test_the_first_map_of_a_provided_kind_loads_its_reader(engine, hooked, log):
    reader = """
@hookimpl
def gamefeatures_read_map(file):
    return MapData(actors=({"type": "PlayerStart", "position": [int(file.read_text()), 0]},))
"""
    hooked(reader, 'provides.map_extensions = [".num"]')
    Path("line.num").write_text("42")
    engine.open()
    assert log == []
    assert engine.open("line.num").add_player("Ada").pawn.position == (42, 0)


def test_a_provided_scheme_fetches_features(engine, hooked, write):
    write("goods")
    fetch = "@hookimpl\ndef gamefeatures_fetch_feature(url): return 'mods/' + url.split(':')[1]"
    hooked(fetch, 'provides.schemes = ["shop"]')
    assert engine.features.register("shop:goods") == "goods"


def test_a_host_observes_changes_of_state(write, log):
    class Observer:
        @hookimpl
        def gamefeatures_state_changed(self, name, old, new):
            if name == "seen":
                log.append(new)

    with Engine(hooks=[Observer()]) as engine:
        engine.open(enable=[write("seen")])
    assert log == ["registered", "loaded", "active", "loaded", "registered", "installed"]


def test_an_observer_that_raises_hides_nothing_from_the_others(write, caplog):
    class Listener:
        def __init__(self):
            self.heard = []

        @hookimpl
        def gamefeatures_state_changed(self, name, new):
            self.heard.append((name, new))

    class Broken:
        @hookimpl
        def gamefeatures_state_changed(self):
            raise RuntimeError("deaf")

    first, last = Listener(), Listener()
    with Engine(hooks=[first, Broken(), last]) as engine:
        engine.features.load(write("lamp"))
    assert ("lamp", "loaded") in first.heard
    assert first.heard == last.heard
    assert "deaf" in caplog.text


def test_the_provider_of_a_url_option_is_loaded_in_time_to_choose_the_experience(engine, write):
    hooks = """
        import gamefeatures

        @gamefeatures.hookimpl
        def gamefeatures_choose_experience(url):
            return url.options.get("queue") and "lobby/duel"
    """
    manifest = 'hooks = "lobby.hooks"\nprovides.url_options = ["queue"]'
    files = {"hooks.py": hooks, "experiences/duel.toml": ""}
    engine.features.register(write("lobby", manifest, files))
    assert engine.open("?queue=ranked").experience == "lobby/duel"
