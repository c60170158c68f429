"""Real wheels, and a real simple index of them on loopback."""

import base64
import hashlib
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gamefeatures import Engine
from gamefeatures_mods import Mods, resolving
from gamefeatures_mods.installed import installed


@pytest.fixture(scope="module", autouse=True)
def _uv_asks_python_once(tmp_path_factory):
    """Most of a run of uv is starting Python to ask its version, so that answer is passed on."""
    answers, run = tmp_path_factory.mktemp("uv"), resolving._run

    def run_with_answers(command, folder, *rest):
        shutil.copytree(answers, cache := folder.with_name("uv"), dirs_exist_ok=True)
        run(command, folder, *rest)
        for each in cache.glob("interpreter-*"):
            shutil.copytree(each, answers / each.name, dirs_exist_ok=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resolving, "_run", run_with_answers)
        yield


def wheel(folder, name, version="1.0", manifest="", *, needs=(), code="", feature=None, more=""):
    """Write a wheel, and return its path. With no manifest it is a library."""
    package, info = feature or name, f"{name}-{version}.dist-info"
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {e}" for e in needs)]
    texts = {
        f"{package}/__init__.py": code,
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *lines, more]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if manifest is not None:
        texts[f"{package}/feature.toml"] = manifest
        texts[f"{info}/entry_points.txt"] = f"[gamefeatures.features]\n{package} = {package}\n"
    texts[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*texts, f"{info}/RECORD"])
    Path(folder).mkdir(parents=True, exist_ok=True)
    path = Path(folder, f"{name}-{version}-py3-none-any.whl").absolute()
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in texts.items():
            archive.writestr(zipfile.ZipInfo(member), text)
    return path


def mods_in(folder=".", **options):
    Path(folder).mkdir(exist_ok=True)
    with Engine(project=Path(folder, "gamefeatures.toml")) as engine:
        return Mods(engine, **options)


def locked(folder="."):
    """Return each locked version, once all its files are seen to be there."""
    packages = installed(Path(folder))
    assert all(each.wheel.is_file() and any(each.folder.iterdir()) for each in packages)
    return {each.name: each.version for each in packages}


class Index(ThreadingHTTPServer):
    """Serves the wheels in `folder`. `spoil` may change a wheel's bytes on their way."""

    def __init__(self, folder, login=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.login, self.asked = Path(folder).absolute(), login, []
        self.url = f"http://127.0.0.1:{self.server_port}/simple/"
        self.spoil, self.yanked = None, set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def page(self, name):
        files = sorted(self.folder.glob("*.whl"))
        if not name:
            return "".join(f'<a href="{e.name.split("-")[0]}/">x</a>' for e in files)
        return "".join(
            f'<a href="../../files/{e.name}#sha256={hashlib.sha256(e.read_bytes()).hexdigest()}"'
            f"{' data-yanked' * (e.name in self.yanked)}>{e.name}</a>"
            for e in files
            if e.name.startswith(f"{name.replace('-', '_')}-")
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server
        index.asked.append(self.path)
        key = f"Basic {base64.b64encode(index.login.encode()).decode()}"
        if index.login and self.headers["Authorization"] != key:
            return self.send_error(401)
        _, kind, name, *_ = self.path.removeprefix("/hush").split("/")
        data = index.page(name).encode() if kind == "simple" else (index.folder / name).read_bytes()
        if not data:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if kind == "simple" else "application/zip")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if kind == "files" and index.spoil and "uv" not in self.headers["User-Agent"]:
            data = index.spoil(data)
        return self.wfile.write(data if self.command == "GET" else b"")

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
