"""Discovery, and every kind of feature URL."""

import importlib
import shutil
import sys
import threading
from pathlib import Path

import pytest
from distributions import LOUD, distribution, zipped

from gamefeatures import Engine, FeatureError, GameFeaturesError
from gamefeatures.game.engine import core_of


@pytest.fixture
def install(tmp_path, monkeypatch, log):
    site, before = tmp_path / "site", set(sys.modules)
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def install(files):
        for path, text in files.items():
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            (site / path).write_text(text)
        return site

    yield install
    for name in set(sys.modules) - before:
        if str(tmp_path) in str(getattr(sys.modules[name], "__file__", "")):
            del sys.modules[name]


def test_discovery_imports_nothing_not_even_a_parent_package(install, log):
    install(distribution("suite", "dash", "suite.dash") | {"suite/dash/maps/run.toml": ""})
    with Engine() as engine:
        assert (engine.features.state("dash"), engine.features["dash"].version) == (
            "registered",
            "2.5",
        )
        assert log == []
        assert engine.open("/dash/run", enable=["feature:dash"]).features == ["dash"]
        assert log == ["suite", "suite.dash"]


def test_a_zipped_install_works(install, monkeypatch, log):
    files = distribution("packed", manifest='description = "Zipped."') | {"packed/maps/a.toml": ""}
    monkeypatch.syspath_prepend(zipped("bundle.zip", files))
    with Engine() as engine:
        assert (engine.features["packed"].description, log) == ("Zipped.", [])
        assert engine.open("/packed/a").features == ["packed"]


def test_one_folder_on_the_path_twice_is_one_feature(install, monkeypatch):
    monkeypatch.syspath_prepend(install(distribution("once")))
    with Engine() as engine:
        assert engine.open(enable=["once"]).features == ["once"]


def test_two_distributions_that_claim_one_name_are_both_named(install):
    install(distribution("first", "dash") | distribution("second", "dash") | distribution("fine"))
    with Engine() as engine:
        assert (engine.features.state("dash"), engine.features.state("fine")) == (
            "failed",
            "registered",
        )
        with pytest.raises(FeatureError, match=r"first 2\.5 and second 2\.5 claim"):
            engine.features.load("dash")


def test_a_wheel_without_a_manifest_is_told_the_fix(install, engine):
    files = distribution("bare", manifest=None)
    with pytest.raises(FeatureError, match=r"bare/feature.toml is missing.*build includes it"):
        engine.features.register(zipped("bare.whl", files))
    assert "bare" not in engine.features


def test_a_feature_may_stay_installed_until_it_is_asked_for(install):
    install(distribution("shy", manifest='initial_state = "installed"'))
    with Engine() as engine:
        assert engine.features.state("shy") == "installed"
        engine.features.register("shy")
        assert engine.features.state("shy") == "registered"
        engine.features.unregister("shy")
        assert engine.features.state("shy") == "installed"


def test_refresh_notices_an_install_and_a_removal(install, engine):
    site = install(distribution("fresh"))
    assert "fresh" not in engine.features
    engine.features.refresh()
    assert engine.features.state("fresh") == "registered"
    shutil.rmtree(site / "fresh-2.5.dist-info")
    engine.features.refresh()
    assert "fresh" not in engine.features


def test_a_new_engine_sees_what_was_edited_in_place_and_shares_no_manifest(install):
    site = install(distribution("fresh", manifest="settings.lives = 1"))
    with Engine() as first, Engine() as second:
        one, other = (core_of(each).features.catalog.get("fresh") for each in (first, second))
        one.manifest.settings.clear()
        assert other.manifest.settings == {"lives": 1}
    (site / "fresh/feature.toml").write_text("settings.lives = 2")
    entries = site / "fresh-2.5.dist-info/entry_points.txt"
    entries.write_text(entries.read_text().replace("fresh =", "renamed ="))
    with Engine() as engine:
        assert "fresh" not in engine.features
        assert engine.open(enable=["renamed"]).world.settings["renamed"]["lives"] == 2


def test_a_url_takes_the_place_of_an_installed_feature_with_a_notice(install, write, log, caplog):
    install(distribution("dash"))
    with Engine() as engine:
        engine.features.load(write("dash", code="import kit; kit.log.append('my copy')"))
    assert log == ["my copy"]
    assert "takes the place of the installed dash" in caplog.text


@pytest.mark.parametrize("spell", [str, Path, lambda path: Path(path).as_uri()])
def test_a_package_folder_is_named_and_imported_as_its_folder(engine, write, log, spell):
    url = spell(write("loose", code=LOUD, parent="a b#é%20"))
    assert engine.features.register(url) == engine.features.register(url) == "loose"
    engine.features.load("Loose")
    assert log == ["loose"]


def test_a_folder_with_no_init_keeps_the_classes_that_a_test_has_imported(
    engine, write, monkeypatch, request
):
    manifest = 'actions = [{ type = "AddComponents", to = "Pawn", components = ["bare.hat:Hat"] }]'
    code = "from gamefeatures import Component\nclass Hat(Component): pass"
    folder = write("bare", manifest, {"hat.py": code})
    monkeypatch.syspath_prepend("mods")
    request.addfinalizer(lambda: [engine.close(), *map(sys.modules.pop, ["bare", "bare.hat"])])
    hat = importlib.import_module("bare.hat").Hat
    assert hat in engine.open(enable=[folder]).add_player("Ada").pawn


def test_a_project_folder_is_read_unbuilt(engine, write, log):
    project = """
        [project]
        version = "3.1"
        [project.entry-points."gamefeatures.features"]
        main = "pkg"
        side-dish = "pkg.side"
    """
    files = {"pyproject.toml": project, "src/pkg/__init__.py": LOUD}
    files |= {"src/pkg/feature.toml": "", "src/pkg/side/feature.toml": ""}
    folder = write("project", files=files)
    Path(folder, "feature.toml").unlink()
    assert engine.open(enable=[folder]).features == ["main", "side_dish"]
    assert (engine.features["main"].version, log) == ("3.1", ["pkg"])


def test_each_engine_imports_one_name_from_its_own_folder(write, log):
    def copy(place):
        code = f"import kit; kit.log.append('{place}')\nfrom kit import Note as {place}"
        manifest = f'actions = [{{ type = "twin:{place}", text = "" }}]'
        return write("twin", manifest, code=code, parent=place)

    with Engine() as first, Engine() as second:
        first.features.load(copy("here"))
        second.features.load(copy("there"))
        first.features.unload("twin")
        first.features.load("twin")
    assert log == ["here", "there"]
    assert "twin" not in sys.modules


def test_two_folders_with_one_name_are_both_named(engine, write):
    engine.features.register(write("twin", parent="here"))
    with pytest.raises(FeatureError, match=r"here.twin and .*there.twin both claim"):
        engine.features.register(write("twin", parent="there"))


def test_a_folder_cannot_hijack_one_of_pythons_modules(engine, write):
    with pytest.raises(FeatureError, match="Rename the folder"):
        engine.features.register(write("json", code=""))
    assert "json" not in engine.features
    assert hasattr(sys.modules["json"], "dumps")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("topdwn", "not installed"),
        ("", "cannot be empty"),
        ("./nowhere", "no such file or folder"),
        (".", "neither feature.toml nor pyproject.toml"),
        ("gopher://box/thing", 'can fetch "gopher:" URLs'),
        ("https://127.0.0.1/x.whl", "needs its checksum"),
        ("http://example.invalid/x.whl#sha256=" + "0" * 64, "use https"),
    ],
)
def test_a_bad_feature_url_names_its_cause(engine, url, message):
    with pytest.raises(GameFeaturesError, match=message):
        engine.features.register(url)


@pytest.mark.parametrize("folder", ["lantern-main", "Someone-Lantern-1.4.2", "lantern (1)"])
def test_a_renamed_folder_is_imported_under_its_manifests_name(engine, write, log, folder):
    manifest = 'name = "lantern"\nactions = [{ type = "lantern:Light" }]'
    code = f"{LOUD}\nfrom gamefeatures import WorldAction\nclass Light(WorldAction): pass"
    assert engine.open(enable=[write(folder, manifest, code=code)]).features == ["lantern"]
    assert log == ["lantern"]


def test_a_linked_folder_takes_the_name_that_was_typed(engine, write, log, link):
    link(Path("lamp"), write("checkout-7", code=LOUD))
    assert engine.open(enable=["./lamp"]).features == log == ["lamp"]


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ('hatch.version.path = "rope/about.py"', {"rope/about.py": '__version__ = "1.4"'}),
        ('setuptools.dynamic.version.attr = "rope.V"', {"rope/__init__.py": "V: str = '1.4'"}),
        ('setuptools.dynamic.version.file = "VERSION"', {"VERSION": "1.4\n"}),
        ("flit = {}", {"rope/__init__.py": '__version__ = "1.4"'}),
    ],
)
def test_a_dynamic_version_is_read_where_the_backend_would(engine, write, tool, files):
    project = f"""
        tool.{tool}
        [project]
        name = "rope"
        dynamic = ["version"]
        entry-points."gamefeatures.features".rope = "rope"
    """
    folder = write("rope", files={"pyproject.toml": project, "rope/feature.toml": "", **files})
    Path(folder, "feature.toml").unlink()
    assert engine.features[engine.features.register(folder)].version == "1.4"


def test_a_build_label_meets_a_requirement(engine, add):
    add("rope", 'version = "1.2+build.5"')
    assert engine.open(enable=[add("swing", 'requires = ["rope==1.2"]')]).features[0] == "rope"


@pytest.mark.parametrize("step", ["nothing", "reload", "unregister"])
def test_after_an_upgrade_the_version_is_that_of_the_running_code(install, step):
    def upgrade(version):
        for old in Path("site").glob("*.dist-info"):
            shutil.rmtree(old)
        code = {"winch/__init__.py": f"VERSION = {version!r}"}
        install(distribution("winch", version=version) | code)

    upgrade("1")
    with Engine() as engine:
        engine.features.load("winch")
        upgrade("2.0")
        engine.features.refresh()
        if step != "nothing":
            getattr(engine.features, step)("winch")
            engine.features.refresh()
        engine.features.load("winch")
        version = engine.features["winch"].version
        assert version == sys.modules["winch"].VERSION == ("1" if step == "nothing" else "2.0")


def test_a_map_in_a_subfolder_is_listed_and_plays(engine, add):
    paths = ("coast/Harbour", "town", "town/north")
    add("atlas", files={f"maps/{path}.toml": "" for path in paths})
    listed = [each.id for each in engine.maps() if each.id.startswith("/atlas")]
    assert sorted(listed) == ["/atlas/coast/harbour", "/atlas/town"]
    assert engine.open("/atlas/coast/harbour").map == "/atlas/coast/harbour"
    with pytest.raises(GameFeaturesError, match="not a map's name"):
        engine.open("/atlas/../../feature")


def test_a_tag_of_an_unused_feature_is_known(install, write):
    install(distribution("lazy", manifest='tags."Of.Lazy" = "Late."'))
    feature = write("user", files={"effects/a.toml": 'tags = ["Of.Lazy"]'})
    with Engine() as engine:
        assert engine.open(enable=[feature]).world.data("user/a").tags == ("Of.Lazy",)


@pytest.mark.parametrize("damage", ["[gamefeatures.features]\nno equals", "[x]\na = not a module!"])
def test_damaged_metadata_hides_no_other_feature(install, damage):
    damaged = distribution("broken") | {"broken-2.5.dist-info/entry_points.txt": damage}
    install(distribution("sound") | damaged)
    with Engine() as engine:
        assert engine.open(enable=["sound"]).features == ["sound"]
        with pytest.raises(GameFeaturesError, match=r"broken\.whl"):
            engine.features.register(zipped("broken.whl", damaged))


def test_an_engine_ticks_while_another_imports_a_package_of_the_same_name(write, engine, kit):
    kit.importing, kit.ticked = threading.Event(), threading.Event()
    slow = "import kit\nkit.importing.set()\nkit.ticked.wait(0.1)"
    first = engine.open("", enable=[write("twin", code="", parent="a")])
    with Engine() as other:
        second = other.open("", enable=[write("twin", code=slow, parent="b")], wait=False)
        while not kit.importing.wait(0.001):
            second.advance(ticks=0)
        first.advance(ticks=1)
        kit.ticked.set()
        while second.state == "loading":
            second.advance(ticks=0)
        assert (second.error, second.features) == (None, ["twin"])
        assert sys.modules["twin"].kit is kit
