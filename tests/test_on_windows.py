"""Rules that are at risk on Windows. They hold on every system, and `tests/wine/run` tries them."""

import sys
import threading
from pathlib import Path

import psutil
from processes import until

from gamefeatures import write_atomically
from gamefeatures_batch.bisecting.processes import execute


def test_a_file_is_replaced_though_another_program_is_reading_it():
    Path("a.save").write_text("old")
    reader = threading.Timer(0.03, Path("a.save").open("rb").close)  # noqa: SIM115
    reader.start()
    write_atomically(Path("a.save"), b"new")
    reader.join()
    assert [each.read_text() for each in Path().iterdir()] == ["new"]


def test_no_feature_is_made_under_the_name_of_a_device(cli):
    assert "Windows keeps it for a device" in cli("new", "Aux", status=2).stderr
    assert list(Path().iterdir()) == []


def test_a_trial_that_has_ended_leaves_no_child_running():
    child = "import os, time; print(os.getpid(), flush=True); time.sleep(200)"
    parent = f"""if True:
        import subprocess, sys
        child = subprocess.Popen([sys.executable, "-c", {child!r}], stdout=subprocess.PIPE)
        print(int(child.stdout.readline()))
    """
    pid = int(execute([sys.executable, "-c", parent], 60, {}).output)

    def is_gone():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert until(is_gone)


def test_line_ends_do_not_change_a_fingerprint(engine):
    files = {"feature.toml": 'description = "A"\n', "maps/a.toml": "\n\n", "rates.csv": "1,2\n3,4"}
    for name, end in {"unix": "\n", "dos": "\r\n"}.items():
        Path(name, "maps").mkdir(parents=True)
        for path, text in files.items():
            Path(name, path).write_text(text, newline=end)
        engine.features.register(Path(name))
    assert engine.features["unix"].fingerprint == engine.features["dos"].fingerprint
