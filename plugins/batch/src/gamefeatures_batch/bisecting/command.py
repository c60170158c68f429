"""`gamefeatures bisect`."""

from __future__ import annotations

import logging
import math
import shlex
import signal
import sys
from pathlib import Path

import click

from gamefeatures.commands import Launch, game_command, plain, plugins_print_to_stderr, print_json
from gamefeatures_batch.bisecting import failures
from gamefeatures_batch.bisecting.processes import as_typed, execute, program
from gamefeatures_batch.bisecting.search import Finding, search
from gamefeatures_batch.bisecting.suspects import Suspects

log = logging.getLogger("gamefeatures.batch")

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_STOPS = [getattr(signal, e) for e in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, e)]
_OF_RUN = ("--save", "--record", "--hash-every")
_VERDICTS = {
    "never": "The game never fails, with every suspect on. Try more --seconds, or a --replay.",
    "always": "The game fails with no suspect on, so none of them is the cause.",
    "sometimes": "The game fails only sometimes with the same features, so none can be blamed.",
}


@game_command(
    click.Option(["--replay"], type=_FILE, help="Play this replay's input, in place of URL."),
    click.Option(["--load"], type=_FILE, help="Go on from a saved game, in place of URL."),
    click.Option(
        ["--timeout"],
        metavar="SECONDS",
        type=click.FloatRange(0, min_open=True),
        default=120.0,
        show_default=True,
        help="A trial that takes longer has hung.",
    ),
    click.Option(["--test"], metavar="COMMAND", help="Let this shell command judge each trial."),
    click.Option(["--keep"], metavar="FEATURE", multiple=True, help="Do not suspect this one."),
    *(click.Option([name], hidden=True) for name in _OF_RUN),
    click.Option(["--profile"], is_flag=True, hidden=True),
    plays=False,
)
def bisect(launch: Launch) -> None:
    """Find the mods that break the game at URL, by playing it with fewer and fewer of them.

    Without --seconds, each trial plays a minute of game time. Exits 0 if it found them.
    """
    _check(launch)
    with plugins_print_to_stderr():
        trials = Trials(launch, Suspects(launch))
    for each in _STOPS:  # Or the trial would outlive this process.
        signal.signal(each, signal.default_int_handler)
    try:
        finding = search(trials.suspects.names, trials.suspects.requires, trials.play)
    except KeyboardInterrupt:
        raise click.exceptions.Exit(130) from None
    _print(finding, trials, launch.as_json)
    raise click.exceptions.Exit(0 if finding.culprits else 1)


class Trials:
    """Plays one game again and again, each time in a new process."""

    def __init__(self, launch: Launch, suspects: Suspects) -> None:
        self.suspects, self.count = suspects, 0
        self._test, self._timeout = launch.options["test"], launch.options["timeout"]
        # Early enough that a trial which is killed has said where it hung.
        self._hang_seconds = max(0.1, min(launch.hang_seconds, self._timeout / 10))

    def play(self, on: frozenset[str]) -> list[failures.Failure]:
        if self._test:
            found = failures.of_test(execute(self._test, self._timeout, self._variables(on)))
        else:
            command = [*program(), *self.suspects.arguments(on), "--json"]
            command += ["--hang-seconds", str(self._hang_seconds)]
            found = failures.of_game(execute(command, self._timeout, {}))
        self.count += 1
        news = f"Trial {self.count}, with {len(on)} of {len(self.suspects.names)} suspects on:"
        print(plain(f"{news} {found[0].words if found else 'Fine'}"), file=sys.stderr)
        return found

    def command(self, on: frozenset[str]) -> str:
        """Return what to type for the same trial."""
        if not self._test:
            return as_typed(self.suspects.arguments(on))
        variables = [f"{name}={value}" for name, value in self._variables(on).items()]
        if sys.platform == "win32":
            return " && ".join([*(f'set "{each}"' for each in variables), self._test])
        return shlex.join(["env", *variables, "sh", "-c", self._test])

    def _variables(self, on: frozenset[str]) -> dict[str, str]:
        return {
            "GAMEFEATURES_ON": " ".join(sorted(on)),
            "GAMEFEATURES_OFF": " ".join(sorted(set(self.suspects.names) - on)),
            "GAMEFEATURES_TRIAL": as_typed(self.suspects.arguments(on)),
        }


def _check(launch: Launch) -> None:
    options = launch.options
    if options["replay"] and options["load"]:
        raise click.UsageError("Give --replay or --load, not both.")
    if launch.url_is_missing and not (options["replay"] or options["load"]):
        raise click.UsageError("Give a URL, --replay FILE or --load FILE.")
    if math.isnan(options["timeout"]):
        raise click.UsageError("--timeout takes a length of time.")
    if options["test"] is not None and not options["test"].strip():
        raise click.UsageError("--test is empty.")
    if options["save"] or options["record"]:
        log.warning("bisect writes no file, so --save and --record are ignored.")


def _print(finding: Finding[failures.Failure], trials: Trials, as_json: bool) -> None:
    culprits, command = finding.culprits, trials.command(finding.on)
    failure = finding.failure and finding.failure.words
    together = "together break" if culprits[1:] else "breaks"
    verdict = _VERDICTS.get(finding.verdict, f"{' and '.join(culprits)} {together} the game.")
    raised_in = finding.failure and finding.failure.raised_in
    if raised_in in culprits and (others := [each for each in culprits if each != raised_in]):
        verdict += f" It fails in {raised_in}, so the likely cause is {' and '.join(others)}."
    print(plain(verdict), file=sys.stderr if as_json else sys.stdout)
    if as_json:
        result: dict[str, object] = {
            "culprits": culprits,
            "trials": trials.count,
            "command": command,
        }
        result |= {"verdict": finding.verdict, "failure": failure, "raised_in": raised_in or None}
        print_json(result)
    elif failure:
        print(plain(f"{failure}\nTo see it again:\n  {command}"))
