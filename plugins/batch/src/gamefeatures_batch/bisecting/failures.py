"""What went wrong in a trial, in a form that tells whether two trials failed alike."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

from gamefeatures_batch.bisecting.processes import Exit

_NUMBER = re.compile(r"0x[0-9a-fA-F]+|-?\d+(\.\d+)?(e[-+]?\d+)?")
_FATAL = re.compile(r"^Current thread .*\n\s+(File .*)", re.MULTILINE)


@dataclass(frozen=True)
class Failure:
    """One way in which a trial failed. Two are equal if they are the same failure."""

    key: tuple[object, ...]
    words: str = field(compare=False)
    raised_in: str = field(default="", compare=False)
    """The feature that had the fault or hung, if that is known."""


def of_game(ended: Exit) -> list[Failure]:
    """Return the failures of a `run --json` or a `replay --json`."""
    if ended.status is None:
        hung = "".join(re.findall(r"^Hang in (\S+): ", ended.errors, re.MULTILINE)[-1:])
        return [Failure(("hang", hung), f"A hang in {hung}" if hung else "Its time runs out", hung)]
    result = _result(ended.output)
    if result is None or ended.status not in (0, 1):
        return [_crash(ended)]
    failures = [
        Failure(
            (each["feature"], each["where"], _without_numbers(each["message"])),
            f"A fault in {each['feature']}: {each['message']}",
            each["feature"],
        )
        for each in result["faults"]
    ]
    if ended.status and not failures:
        reason = ended.errors.strip().rpartition("\n")[2]
        return [Failure(("ended", _without_numbers(reason)), f"It ends as a failure. {reason}")]
    return list(dict.fromkeys(failures))


def of_test(ended: Exit) -> list[Failure]:
    """Return the failure of the user's own test, if it had one."""
    words = "runs out of time" if ended.status is None else f"exits with {ended.status}"
    return [] if ended.status == 0 else [Failure((ended.status,), f"The test {words}")]


def _crash(ended: Exit) -> Failure:
    errors = re.findall(r"^Error: (.*)", ended.errors, re.MULTILINE)
    if ended.status == 2 and errors:
        return Failure(("error", _without_numbers(errors[-1])), f"An error: {errors[-1]}")
    has_raised = ended.status == 1 and "Traceback (most recent call last)" in ended.errors
    cause = ended.errors.strip().rpartition("\n")[2] if has_raised else ""
    place = "".join(_FATAL.findall(ended.errors)[-1:])
    words = f"A crash, with exit status {ended.status}. {cause or place}".strip()
    return Failure((ended.status, place, _without_numbers(cause)), words)


def _result(output: str) -> Any:
    """A library in C may print around it."""
    try:
        return json.JSONDecoder().raw_decode(output, output.rindex('{\n  "map"'))[0]
    except ValueError:
        return None


def _without_numbers(message: str) -> str:
    """Ids, addresses and positions differ from one set of features to the next."""
    return _NUMBER.sub("#", message)
