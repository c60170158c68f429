import subprocess
import sys
import time
from pathlib import Path

import pytest
from processes import send

from gamefeatures.commands import Launch

SPIN = """
    from gamefeatures import WorldAction
    class Spin(WorldAction):
        def add_to_world(self, world, scope):
            def forever():
                while True:
                    world.emit("again")
            world.after(scope, 0.5, forever)
"""


def test_a_hang_is_reported_once_and_a_debugger_or_loading_is_none(engine, write, caplog):
    code = """
        import time
        time.sleep(0.3)
        def wait(world, records):
            while not records():
                world.emit("again")
            time.sleep(0.3)
    """
    helper = write("helper", code="import time\ndef hear(event): time.sleep(0.001)")
    with Launch(engine, hang_seconds=0.1).watching():
        game = engine.open("", enable=[write("slow", code=code), helper])
        world = game.world
        import helper
        import slow

        debugger = {"__name__": "pdb", "time": time}
        world.after(world.scope, 0, lambda: exec("time.sleep(0.3)", debugger))
        game.advance(ticks=2)
        assert not caplog.records
        world.on(world.scope, str, helper.hear)
        world.after(world.scope, 0, lambda: slow.wait(world, lambda: caplog.records))
        game.advance(ticks=1)
    [report] = caplog.messages
    assert report.startswith("Hang in slow: tick 3 has not ended")
    assert "in wait" in report


@pytest.mark.parametrize("signals", [["SIGTERM"], ["SIGINT", "SIGINT"]])
def test_a_server_that_hangs_stops_and_keeps_its_last_save(write, signals):
    spin = write("spin", 'actions = [{ type = "spin:Spin" }]', code=SPIN)
    Path("gamefeatures.toml").write_text("settings.saves.autosave_seconds = 0.2")
    command = [sys.executable, "-m", "gamefeatures", "serve", "", "--enable", spin, "--port", "0"]
    command += ["--save", "a.save", "--hang-seconds", "0.6"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any(line.startswith("Hang in spin") for line in server.stderr)
            saved = Path("a.save").read_bytes()
            for name in signals:
                send(server, name)
                time.sleep(0.1)  # Two signals at once would arrive as one.
            assert server.wait(30) in (1, 130)
        finally:
            server.kill()
    assert Path("a.save").read_bytes() == saved
