"""Wheels by path and by URL work as the wheel specification says."""

import hashlib
import http.server
import importlib.machinery
import importlib.metadata
import importlib.util
import shutil
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from distributions import distribution, zipped

from gamefeatures import Engine, GameFeaturesError

pytestmark = pytest.mark.usefixtures("log")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (distribution("odd", metadata="Requires-Python: >=4\n"), "needs Python >=4"),
        (distribution("odd", metadata="Requires-Dist: gamefeatures-core>99\n"), "from its source"),
        (distribution("odd", metadata="Requires-Dist: no-such-thing>1\n"), 'pip install "no-such'),
        (distribution("odd", metadata="Requires-Dist: click<1\n"), "needs click<1, but"),
        (distribution("odd", tag="cp27-cp27m-win32"), "built for cp27-cp27m-win32"),
        (
            distribution("odd") | {"odd-2.5.dist-info/WHEEL": "Wheel-Version: 2.0\n"},
            "Wheel-Version",
        ),
    ],
)
def test_a_wheel_that_cannot_run_here_is_refused_unimported(engine, log, files, message):
    with pytest.raises(GameFeaturesError, match=message):
        engine.open(enable=[zipped("odd.whl", files)])
    assert log == []


def test_requirements_of_other_systems_and_of_extras_do_not_count(engine):
    needs = ("click", "absent; python_version < '3'", "absent; extra == 'dev'")
    files = distribution("fussy", metadata="".join(f"Requires-Dist: {n}\n" for n in needs))
    assert engine.open(enable=[zipped("fussy.whl", files)]).features == ["fussy"]


def test_a_wheel_finds_its_metadata_and_data_folder_while_it_is_registered(engine, log):
    code = "import kit, helper, importlib.metadata as m; kit.log += [m.version('Whole'), helper.N]"
    extra = {"whole/__init__.py": code, "whole-2.5.data/purelib/helper.py": "N = 7"}
    engine.features.load(zipped("whole.whl", distribution("whole") | extra))
    assert log == ["2.5", 7]
    engine.features.unregister("whole")
    assert "helper" not in sys.modules
    with pytest.raises(importlib.metadata.PackageNotFoundError):
        importlib.metadata.version("whole")


def test_an_extension_module_imports(engine, log):
    specs = map(importlib.util.find_spec, ("_statistics", "_lsprof", "_queue"))
    found = next((each for each in specs if each and each.has_location), None)
    if found is None:
        pytest.skip("This Python has its extension modules built in.")
    extra = {
        f"fast/{Path(found.origin).name}": Path(found.origin).read_bytes(),
        "fast/__init__.py": f"import kit, fast.{found.name} as m; kit.log += [m.__file__]",
    }
    engine.features.load(zipped("fast.whl", distribution("fast") | extra))
    assert Path(log[0]).is_relative_to(Path("cache").resolve())


def test_wheels_share_a_namespace_and_may_all_ship_tests(engine, log):
    for name in ("oak", "elm"):
        extra = {"trees/__init__.py": None, "wheel_tests/__init__.py": ""}
        engine.features.load(
            zipped(f"{name}.whl", distribution(name, name, f"trees.{name}") | extra)
        )
    assert log == ["trees.oak", "trees.elm"]
    engine.features.unregister("oak")
    assert ("trees.oak" in sys.modules, "trees.elm" in sys.modules) == (False, True)
    engine.features.unregister("elm")
    assert "trees" not in sys.modules


def test_a_relative_cache_is_filled_again_after_a_cleaner(log):
    wheel = zipped("tidy.whl", distribution("tidy"))
    for cleaned in ("*/tidy/*.py", "*/*/*", "nothing"):
        with Engine(cache="relative") as engine:
            engine.features.load(wheel)
        for file in Path("relative/wheels").glob(cleaned):
            file.unlink()
    assert log == ["tidy"] * 3


def test_what_a_killed_process_was_unpacking_is_cleared(engine):
    wheel = zipped("tidy.whl", distribution("tidy"))
    for draft in (".unpacking", ".unpacking-x1"):  # Before the wheel is in the cache, and after.
        Path("cache/wheels", draft, "half").mkdir(parents=True)
        engine.features.register(wheel)
        assert len(list(Path("cache/wheels").iterdir())) == 1


def test_a_wheel_cannot_write_outside_its_folder(engine):
    wheel = zipped("evil.whl", distribution("evil") | {"../../escaped.txt": ""})
    with pytest.raises(GameFeaturesError, match="lies outside the wheel"):
        engine.features.register(wheel)
    assert list(Path().rglob("escaped.txt")) == list(Path("cache/wheels").iterdir()) == []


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
        elif self.path == "/busy.whl":
            if self.server.requests.count(self.path) < 2:
                self.send_error(503)
            else:
                self.path = "/remote.whl"
                super().do_GET()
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
    [("remote", "has the SHA-256"), ("absent", "404"), ("cut", "was cut"), ("moved", "use https")],
)
def test_a_failed_download_leaves_nothing_in_the_cache(engine, server, name, message):
    with pytest.raises(GameFeaturesError, match=message):
        engine.features.register(server.url(name, "0" * 64))
    assert list(Path("cache/wheels").iterdir()) == []
    assert "remote" not in engine.features


def test_a_busy_server_is_asked_again(engine, server):
    assert engine.features.register(server.url("busy")) == "remote"
    assert server.requests == ["/busy.whl"] * 2


def test_a_url_may_hold_a_space(engine, server):
    shutil.copy("remote.whl", "my mod é.whl")
    assert engine.features.register(server.url("my mod é")) == "remote"


@pytest.mark.parametrize("command", ["--help", "list", "run --help", "schema", "disable parry"])
def test_only_a_game_downloads_what_the_project_lists(cli, server, command):
    Path("gamefeatures.toml").write_text(f'features = ["{server.url("remote")}"]')
    cli(*command.split())
    assert server.requests == []
    cli("explain", "")
    assert server.requests == ["/remote.whl"]
