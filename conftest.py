"""Fixtures for every package's tests: a real engine, and features written to a real folder."""

import contextlib
import ctypes
import gc
import itertools
import json
import os
import subprocess
import sys
import textwrap
import types

import forked_command
import pytest
from hypothesis import settings

from gamefeatures import Actor, Engine, WorldAction

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

if sys.platform == "win32":
    # Wine's desktop keeps the pipes of the process that first asks for it, which must be no child.
    ctypes.windll.user32.GetDesktopWindow()


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests of servers and windows wait in real time."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_modifyitems(items):
    """These are the longest. At the front they leave no tail, and one worker builds the wheels."""
    items.sort(key=lambda item: item.get_closest_marker("installs") is None)


def pytest_collection_finish():
    """Spare the collector, which each `check` runs, from going through pytest and all the tests."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.setenv("GAMEFEATURES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GAMEFEATURES_DATA", str(tmp_path / "data"))


@pytest.fixture
def log(monkeypatch):
    """What happened, in order. Feature files reach it through the module `kit`."""
    entries = []

    class Note(WorldAction):
        text: str

        def add_to_world(self, world, scope):
            entries.append(f"+{self.text}")
            scope.defer(lambda: entries.append(f"-{self.text}"))

    class Boom(WorldAction):
        def add_to_world(self, world, scope):
            world.spawn(scope, Actor)
            if kit.armed:
                raise RuntimeError("out of fuel")

    kit = types.ModuleType("kit")
    vars(kit).update(log=entries, Note=Note, Boom=Boom, armed=True)
    monkeypatch.setitem(sys.modules, "kit", kit)
    return entries


@pytest.fixture
def kit(log):
    return sys.modules["kit"]


@pytest.fixture
def engine():
    with Engine(seed=1) as engine:
        yield engine


@pytest.fixture
def game(engine):
    return engine.open("")


@pytest.fixture
def world(game):
    return game.world


@pytest.fixture
def scope(world):
    return world.scope.child()


@pytest.fixture
def player(game):
    return game.add_player("Ada")


@pytest.fixture
def write(tmp_path, request):
    """Write a feature's folder and return its path. `@:Name` names a class of the test's module."""

    def write(name, manifest="", files=None, code=None, parent="mods"):
        folder = tmp_path / parent / name
        texts = {"feature.toml": manifest, **(files or {})}
        if code is not None:
            texts["__init__.py"] = code
        for path, text in texts.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            text = textwrap.dedent(text).replace("@:", f"{request.module.__name__}:")
            # Lines end as this system's do, unless the test has chosen.
            (folder / path).write_text(text, "utf-8", newline="" if "\r" in text else None)
        return str(folder)

    return write


@pytest.fixture
def link():
    """Make a symbolic link. Windows needs a privilege for that, and Wine only says that it did."""

    def link(path, target):
        with contextlib.suppress(OSError):
            path.symlink_to(target, target_is_directory=os.path.isdir(target))  # noqa: PTH112
        if not path.is_symlink():
            pytest.skip("This system lets us make no links.")

    return link


@pytest.fixture
def add(write, engine, log):
    """Register a feature whose first action logs "+name" and "-name", and return its name."""

    def add(name, head="", actions=(), files=None, code=None):
        entries = ", ".join([f'{{ type = "kit:Note", text = "{name}" }}', *actions])
        manifest = f"actions = [{entries}]\n{textwrap.dedent(head)}"
        return engine.features.register(write(name, manifest, files, code))

    return add


LIMITED = """
import runpy
try:
    import resource
except ImportError:  # Windows has no such limits.
    resource = None
for name, most in {!r}.items() if resource else ():
    try:
        resource.setrlimit(getattr(resource, name), (most, most))
    except ValueError:  # macOS will not cap memory.
        pass
runpy.run_module("gamefeatures", run_name="__main__")
"""
CAPS = {"RLIMIT_DATA": 2**30, "RLIMIT_CPU": 20}


@pytest.fixture(scope="session")
def run_command():
    """Runs the command in a fork where that makes no difference, or else in a new interpreter."""
    usual = os.environ | {"PYTHONIOENCODING": "utf-8"}
    settings_of = forked_command.start_up_settings

    def run(arguments, limits):
        if sys.platform == "linux" and settings_of(os.environ) == settings_of(usual):
            return next(parents).run(arguments, limits)
        start = ["-B", "-c", LIMITED.format(limits)] if limits else ["-m", "gamefeatures"]
        command, timeout = [sys.executable, *start, *arguments], forked_command.TIMEOUT
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout)

    with contextlib.ExitStack() as stack:
        # Two take turns, so that runs which a test compares have different hash seeds.
        started = (contextlib.closing(forked_command.Parent(usual)) for _ in range(2))
        parents = itertools.cycle(map(stack.enter_context, started))
        yield run


@pytest.fixture
def cli(run_command):
    """Run the command in a process of its own, and check its exit status.

    A `capped` one is killed if it takes much memory or time. With `disk`, a write fails once its
    file has that many bytes, as on a full disk.
    """

    def cli(*arguments, status=0, capped=False, disk=None):
        limits = (CAPS if capped else {}) | ({} if disk is None else {"RLIMIT_FSIZE": disk})
        if disk is not None:
            pytest.importorskip("resource")
        done = run_command(list(map(str, arguments)), limits)
        assert done.returncode == status, done.stdout + done.stderr
        assert "-v" in arguments or "Traceback" not in done.stderr
        done.json = json.loads(done.stdout) if "--json" in arguments and status < 2 else None
        return done

    return cli
