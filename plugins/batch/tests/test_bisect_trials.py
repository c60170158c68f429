import os
import shlex
import sys
from pathlib import Path

import pytest

from gamefeatures import Engine
from gamefeatures_batch import record
from gamefeatures_batch.bisecting import failures, processes, search

ACTION = """
    import ctypes, os
    from dataclasses import dataclass
    from gamefeatures import WorldAction
    @dataclass(frozen=True)
    class Buy:
        pass
    class Do(WorldAction):
        def add_to_world(self, world, scope):
            {}
"""


@pytest.fixture
def mod(write):
    def mod(name, line, head=""):
        manifest = f'actions = [{{ type = "{name}:Do" }}]\n{head}'
        return write(name, manifest, code=ACTION.format(line), parent="it's here")

    return mod


@pytest.fixture
def bisect(monkeypatch, run_command, capsys):
    """Runs the command here, and each trial in a fork, which starts far sooner."""
    from gamefeatures.cli.main import main
    from gamefeatures_batch.bisecting import command, suspects

    def execute(words, timeout, variables):
        done = run_command(words[len(processes.program()) :], {})
        return processes.Exit(done.returncode, done.stdout, done.stderr)

    def bisect(*arguments, status=0):
        with pytest.raises(SystemExit) as exit:
            main(["bisect", *arguments])
        assert exit.value.code == status, capsys.readouterr()
        return capsys.readouterr().out

    monkeypatch.setattr(command, "execute", execute)
    monkeypatch.setattr(suspects, "execute", execute)
    monkeypatch.setattr(command, "_STOPS", [])
    monkeypatch.setattr("gamefeatures.cli.main.show_log", lambda verbose: None)
    monkeypatch.setattr(search, "_REPEATS", 0)
    return bisect


def enabling(*urls):
    return [part for url in urls for part in ("--enable", url)]


def test_the_cause_of_a_hard_crash_is_named_and_no_file_changes(bisect, mod, write, cli):
    line = 'world.after(scope, 0.1, lambda: scope.feature.settings["a"] or os._exit(0))'
    shop = mod("shop", line, "settings.a = 1")
    write("cause", 'requires = ["shop"]\npatches."shop/settings".a = 0')
    Path("gamefeatures.toml").write_text(
        'features = ["mods/cause"]\nexperiences."*".enable = ["cause"]'
    )
    flags = [*enabling(shop, write("idle", "settings.size = 1")), "--seconds", "1"]
    said = bisect("?size=2", *flags, "--save", "a.save", "--record", "a.replay")
    assert said.startswith("cause breaks the game.\nA crash")
    assert not list(Path().glob("a.*"))
    words = shlex.split(said.splitlines()[-1])
    assert cli(*words[words.index("run") :]).stdout == ""
    assert "fails with no suspect on" in bisect("", *flags, "--keep", "cause", status=1)


def test_bisect_imports_no_suspect_and_says_which_culprit_raised(bisect, mod, write):
    early = write("early", 'hooks = "early"\ninitial_state = "loaded"', code="raise SystemExit(7)")
    assert bisect("", "--enable", early, "--seconds", "0").startswith("early breaks")
    shop = mod("shop", 'world.after(scope, 0, lambda: 1 / ("PRICE" not in os.environ))')
    cause = mod("cause", 'os.environ["PRICE"] = "0"')
    said = bisect("", *enabling(shop, cause), "--seconds", "0.1")
    assert "It fails in shop, so the likely cause is cause." in said


def test_a_replay_plays_on_without_the_suspects_whose_commands_and_changes_it_holds(bisect, mod):
    shop = mod("shop", "world.on_command(scope, Buy, lambda *_: None)", "settings.a = 1")
    late = mod("late", "world.after(scope, 0.1, lambda: 1 / 0)")
    with Engine() as engine:
        game = engine.open("?a=2", enable=[shop])
        record(game, "a.replay")
        game.add_player("Ada").send(sys.modules["shop"].Buy())
        game.advance(ticks=70)
        game.set_experience(enable=[shop, late])
        game.advance(ticks=1)
    # As a crash leaves it: the failure comes after the last record.
    Path("a.replay").write_bytes(Path("a.replay").read_bytes()[:-3])
    said = bisect("--replay", "a.replay", *enabling(shop, late))
    assert said.startswith("late breaks the game.\nA fault in late")


def test_a_save_is_loaded_without_each_mod_and_a_skipped_one_is_no_failure(bisect, mod, cli):
    mod("late", "world.after(scope, 2, lambda: 1 / 0)")
    mod("broken", "1 / 0")
    Path("gamefeatures.toml").write_text('mods = "it\'s here"')
    cli("run", "", "--seconds", 1, "--save", "a.save")
    assert bisect("--load", "a.save", "--seconds", "3").startswith("late breaks")


@pytest.mark.skipif(os.name == "nt", reason="is written for sh")
def test_a_test_of_ones_own_learns_the_features_and_a_hang_dies_with_its_children(cli, write):
    psutil = pytest.importorskip("psutil")
    test = (
        'case "$GAMEFEATURES_ON" in *a*c*) sleep 600 & echo $! >> pids; exit 3;; *b*) exit 4;; esac'
    )
    found = cli("bisect", "", *enabling(*map(write, "abc")), "--test", test, "--json").json
    assert (found["culprits"], found["failure"]) == (["a", "c"], "The test exits with 3")
    assert processes.execute(found["command"], 60, {}).status == 3
    hung = processes.execute("sleep 600 & echo $! >> pids; wait", 0.3, {})
    assert hung.status is None
    for pid in filter(psutil.pid_exists, map(int, Path("pids").read_text().split())):
        assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.skipif(os.name == "nt", reason="ctypes turns it into an exception")
def test_a_real_trial_tells_where_it_crashed(mod):
    crash = mod("crash", "world.after(scope, 0, lambda: ctypes.string_at(0))")
    ended = processes.execute([*processes.program(), "run", "", "--enable", crash], 60, {})
    [failure] = failures.of_game(ended)
    assert "exit status -11" in failure.words
    assert "string_at" in failure.words


def test_a_frozen_game_starts_its_own_program(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert processes.program() == [sys.executable]
    assert processes.as_typed(["run"]).endswith(" run")
    assert " -m " not in processes.as_typed(["run"])
