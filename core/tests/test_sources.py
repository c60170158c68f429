"""Discovery, and every kind of feature URL."""

import hashlib
import http.server
import shutil
import sys
import threading
import zipfile
from functools import partial
from pathlib import Path

import pytest

from gamefeatures import Engine, FeatureError, GameFeaturesError

LOUD = "import kit; kit.log.append(__name__)"


def distribution(name, feature=None, package=None, manifest="", version="2.5"):
    """Return the files of a distribution, as a wheel or an install holds them."""
    package, info = package or name, f"{name}-{version}.dist-info"
    files = {
        f"{package.partition('.')[0]}/__init__.py": LOUD,
        f"{package.replace('.', '/')}/__init__.py": LOUD,
        f"{package.replace('.', '/')}/feature.toml": manifest,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/entry_points.txt": f"[gamefeatures.features]\n{feature or name} = {package}\n",
    }
    return {path: text for path, text in files.items() if text is not None}


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return Path(path).absolute()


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


def test_a_wheel_cannot_write_outside_its_folder(engine):
    wheel = zipped("evil.whl", distribution("evil") | {"../../escaped.txt": ""})
    with pytest.raises(GameFeaturesError, match="lies outside the wheel"):
        engine.features.register(wheel)
    assert list(Path("cache").rglob("*")) == [Path("cache/wheels")]


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/cut.whl":
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(b"PK")
        elif self.path == "/huge.whl":
            self.send_response(200)
            self.send_header("Content-Length", str(2**30 + 1))
            self.end_headers()
        elif self.path == "/moved.whl":
            self.send_response(302)
            self.send_header("Location", "ftp://127.0.0.1/remote.whl")
            self.end_headers()
        else:
            super().do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path):
    wheel = zipped(tmp_path / "remote.whl", distribution("remote"))
    with http.server.HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.requests = []
        server.digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        server.url = lambda name, digest=server.digest: (
            f"http://127.0.0.1:{server.server_port}/{name}.whl#sha256={digest}"
        )
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_a_remote_wheel_is_downloaded_once(server, log):
    for _ in range(2):
        with Engine() as engine:
            assert engine.open(enable=[server.url("remote")]).features == ["remote"]
            assert engine.features["remote"].version == "2.5"
    assert (server.requests, log) == (["/remote.whl"], ["remote", "remote"])
    assert [path.name for path in Path("cache/wheels").iterdir()] == [server.digest]


@pytest.mark.parametrize(
    ("name", "message"),
    [("remote", "has the SHA-256"), ("absent", "404"), ("cut", "SHA-256"), ("moved", "use https")],
)
def test_a_failed_download_leaves_nothing_in_the_cache(engine, server, name, message):
    with pytest.raises(GameFeaturesError, match=message):
        engine.features.register(server.url(name, "0" * 64))
    assert list(Path("cache/wheels").iterdir()) == []
    assert "remote" not in engine.features


def test_an_unused_feature_is_read_only_when_it_is_asked_for(install):
    site = install(distribution("lazy", manifest='tags."Of.Lazy" = "Late."'))
    with Engine() as engine:
        engine.open().advance(ticks=1)
        (site / "lazy/feature.toml").write_text('description = "Read late."')
        assert engine.features["lazy"].description == "Read late."


def test_a_tag_of_a_feature_that_was_not_read_yet_is_known(install, write):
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


def test_a_download_that_is_too_large_is_refused_before_it_starts(engine, server):
    with pytest.raises(GameFeaturesError, match="limit of 1 GiB"):
        engine.features.register(server.url("huge"))
