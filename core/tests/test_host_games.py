"""A game with its own loop and objects: guarded callbacks, the check, and its script."""

import asyncio
import gc
import importlib.util
import re
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import esper
import pytest

from gamefeatures import Engine, FaultError
from gamefeatures.testing import assert_feature_is_sound, check_feature

POND = Path(__file__).parents[2] / "docs/examples/pond"


@pytest.fixture
def mod(engine, world, write):
    """The scope of a feature."""
    engine.features.activate(write("mod"), world)
    return world.scope_of("mod").child()


def test_a_guarded_callback_runs_as_its_feature_until_its_scope_closes(world, mod):
    add, seconds = world.guard(mod, lambda a, b=0: a + b, "over"), world.profile(world.scope)
    assert (add(1, b=2), list(seconds)) == (3, ["mod"])
    mod.close()
    assert (add(1), world.faults) == ("over", [])


def test_its_error_is_one_fault_of_its_feature(world, mod):
    divide = world.guard(mod, lambda n: 1 / n)
    assert [divide(2), divide(0), divide(0), divide(2)] == [0.5, None, None, None]
    (fault,) = world.faults
    assert (fault.feature, "ZeroDivisionError" in fault.message) == ("mod", True)
    assert fault.where.startswith(__file__)


def test_a_strict_engine_raises_it(feature_game):
    with pytest.raises(FaultError, match="ZeroDivisionError"):
        feature_game.world.guard(feature_game.world.scope, lambda: 1 / 0)()


def test_a_library_that_keeps_it_keeps_no_world():
    with Engine() as engine:
        world = engine.open().world
        kept, gone = world.guard(world.scope, world.ledger), weakref.ref(world)
    del world, engine
    gc.collect()
    assert (gone(), kept()) == (None, None)


def test_esper_holds_it_weakly_and_it_may_raise_or_leave_in_a_dispatch(game, world, mod):
    heard, brief = [], mod.child()
    esper.set_handler("ring", world.guard(mod, lambda: heard.append(1)))
    esper.set_handler("ring", world.guard(mod, lambda: 1 / 0))
    esper.set_handler("ring", world.guard(brief, brief.close))
    esper.dispatch_event("ring")
    esper.dispatch_event("ring")
    mod.close()
    esper.dispatch_event("ring")
    game.advance(ticks=1)
    assert (heard, len(world.faults), "ring" in esper.event_registry) == ([1, 1], 1, False)


def test_each_step_of_a_generator_is_guarded(world, mod):
    def halves():
        number = yield "ready"
        while number is not None:
            try:
                number = yield 1 / number
            except KeyError:
                number = 4
        return "done"

    guarded = world.guard(mod, halves)
    ends, fails, leaves = guarded(), guarded(), world.guard(mod, halves)()
    assert [next(each) for each in (ends, fails, leaves)] == ["ready"] * 3
    assert (ends.send(2), ends.throw(KeyError())) == (0.5, 0.25)
    with pytest.raises(StopIteration, match="done"):
        next(ends)
    with pytest.raises(StopIteration):
        fails.send(0)
    mod.close()
    with pytest.raises(StopIteration):
        leaves.send(2)
    assert list(guarded()) == []
    assert [each.feature for each in world.faults] == ["mod"]


def test_a_coroutine_is_guarded_and_may_be_cancelled(world, mod):
    async def invert(number, seconds=0):
        await asyncio.sleep(seconds)
        return 1 / number

    async def program():
        guarded = world.guard(mod, invert, "stopped")
        slow = asyncio.create_task(guarded(1, 60))
        assert await guarded(2) == 0.5
        slow.cancel()
        with pytest.raises(asyncio.CancelledError):
            await slow
        assert world.faults == []
        assert [await guarded(0), await guarded(2)] == ["stopped"] * 2

    asyncio.run(program())
    assert len(world.faults) == 1


def test_a_panda3d_task_ends_with_its_fault_or_its_scope(world, mod):
    from direct.task.Task import TaskManager

    tasks, frames = TaskManager(), []

    def count(task):
        while True:
            frames.append(1)
            yield task.cont

    tasks.add(world.guard(mod, count), "count")
    tasks.add(world.guard(mod, lambda task: 1 / 0), "fail")
    for _ in range(3):
        tasks.mgr.poll()
    mod.close()
    tasks.mgr.poll()
    assert (len(frames), len(world.faults)) == (3, 1)
    assert not any(map(tasks.hasTaskNamed, ("count", "fail")))


@pytest.fixture
def pond(monkeypatch, request):
    spec = importlib.util.spec_from_file_location("main", POND / "main.py")
    monkeypatch.setitem(sys.modules, "main", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    esper.switch_world(request.node.name)
    yield module.Pond
    esper.switch_world("default")
    esper.delete_world(request.node.name)


MOD = """
import esper
from gamefeatures import WorldAction
from main import Swimmer
class Weed(esper.Processor):
    def process(self, seconds): pass
class Crash(esper.Processor):
    def process(self, seconds): 1 / 0
class Do(WorldAction):
    def add_to_world(self, world, scope):
        %s
"""


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("esper.create_entity(Swimmer('o', 0, 0))", r"still has Swimmer\(look='o'"),
        ("esper.add_processor(Weed())", "still has a Weed"),
        ("esper.get_component(Swimmer)[0][1].speed = 9", "speed=9.*no longer has.*speed=1"),
        ("world.after(scope, 0.1, lambda: esper.create_entity(Weed()))", "still has a Weed"),
        (
            "e = esper.create_entity(Swimmer('o', 0, 0)); world.on(scope, int, print); "
            "scope.defer(lambda: esper.delete_entity(e))",
            "When the listener .* failed: The host still has Swimmer",
        ),
        (
            "scope.defer(lambda: esper.remove_processor(Crash)); esper.add_processor(Crash())",
            r"crashed: ZeroDivisionError.*__init__\.py:8.*world\.guard",
        ),
        (
            "scope.defer(lambda: esper.remove_processor(Crash)); c = Crash(); "
            "c.process = world.guard(scope, c.process); esper.add_processor(c)",
            r"callback Crash.process: ZeroDivisionError.*__init__\.py:8",
        ),
    ],
)
def test_the_check_finds_what_a_mod_does_to_the_hosts_game(pond, write, line, found):
    mod = write("mod", 'actions = [{ type = "mod:Do" }]', code=MOD % line)
    problems = check_feature(mod, host_game=pond, seconds=0.3)
    assert any(re.search(found, each.message) for each in problems), problems


def test_a_mod_is_checked_with_the_hosts_services_and_in_its_own_experience(pond, write):
    def host(engine):
        made = pond(engine)
        made.game.world.provide(made.game.world.scope, range, range(3))
        return made

    files = {"experiences/calm.toml": 'actions = [{ type = "mod:Do" }]'}
    mod = write("mod", "", files, code=MOD % "assert len(world[range]) == 3")
    assert_feature_is_sound(mod, host_game=host)
    with pytest.raises(AssertionError, match=r"playing mod/calm.*provides range"):
        assert_feature_is_sound(mod, host_game=pond)


def test_a_host_that_does_not_fit_is_told_why(pond, write):
    mod = write("mod")
    for host, found in [
        (lambda engine: engine.open(), "needs `game` and `frame` and `objects`"),
        (lambda engine: 1 / 0, "crashed: ZeroDivisionError"),
        (lambda engine: engine.features.activate(mod) and pond(engine), "has it from the start"),
    ]:
        assert found in check_feature(mod, host_game=host)[0].message


def test_the_command_checks_the_examples_mod_in_its_game(cli):
    shutil.copytree(POND, ".", dirs_exist_ok=True)
    assert cli("check", "--seconds", 5).stdout == "./mods/pike: ok\n"
    Path("gamefeatures.toml").write_text('host_game = "main:Pnod"')
    assert 'host_game`: main has no "Pnod". Did you mean' in cli("check", status=2).stderr


SCRIPT = """
from gamefeatures import Engine
print("started")
class Fish: pass
with Engine() as engine:
    engine.features.activate("./mods/mod")
    import mod
    print(mod.Fish is Fish)
"""


@pytest.mark.parametrize(
    ("command", "module"), [(["game/main.py"], "main"), (["-m", "game.main"], "game.main")]
)
def test_a_mod_that_imports_the_script_gets_the_running_module(write, command, module):
    write("mod", code=f"import {module}\nFish = {module}.Fish")
    Path("game").mkdir()
    Path("game/main.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert done.stdout.split() == ["started", "True"], done.stderr
