"""The finished matches of an unfinished batch, kept so that it can go on."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import platformdirs

from gamefeatures import DataError, write_atomically
from gamefeatures_batch.matches.inputs import Digests, digests
from gamefeatures_batch.matches.jobs import Job, Result
from gamefeatures_batch.versions import installed_versions, this_platform

log = logging.getLogger("gamefeatures.batch")

_FORMAT = "gamefeatures journal 2"


class Journal:
    """The file that keeps the finished matches of a batch, so that it can go on after a stop.

        It is named by the jobs and the software, and holds only while no input file changes.

    The inputs grow as the batch plays, since a match may stream a level or travel.
    """

    def __init__(self, jobs: Sequence[Job], inputs: Iterable[Path]) -> None:
        digest = hashlib.sha256(ascii((_FORMAT, this_platform(), installed_versions())).encode())
        for job in jobs:
            digest.update(ascii(job).encode())
        cache = os.environ.get("GAMEFEATURES_CACHE") or platformdirs.user_cache_path(
            "gamefeatures", appauthor=False
        )
        self._path = Path(cache, "batches", f"{digest.hexdigest()[:24]}.jsonl")
        self._inputs_path = self._path.with_suffix(".inputs")
        self._inputs, self._inputs_stored = digests(inputs), 0
        self._jobs, self._failed = jobs, False

    def read(self) -> dict[int, Result]:
        """Pass over a line that was cut or damaged: its match is played again."""
        done: dict[int, Result] = {}
        try:
            before = dict(json.loads(self._inputs_path.read_bytes()))
            lines = self._path.read_bytes().splitlines()
        except (OSError, ValueError, TypeError):
            self.remove()
            return done
        now = digests(before) | self._inputs
        if changed := [path for path in now if now[path] != before.get(path)]:
            log.warning("The batch starts afresh, because %s has changed.", changed[0])
            self.remove()
            return done
        self._inputs = now
        for line in lines:
            with contextlib.suppress(ValueError, TypeError, LookupError):
                number, result = json.loads(line)
                if number >= 0 and result["seed"] == self._jobs[number].seed:
                    done[number] = result
        return done

    def note_inputs(self, read: Digests) -> list[str]:
        """Take in the files that a match read, and return those that are not the batch's."""
        self._inputs |= digests(read.keys() - self._inputs.keys())
        # A cluster's worker has its installed features at paths of its own.
        return sorted(path for path in read if self._inputs[path] not in ("", read[path]))

    def add(self, number: int, result: Result) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._inputs_stored != len(self._inputs):
                write_atomically(self._inputs_path, json.dumps(self._inputs).encode())
                self._inputs_stored = len(self._inputs)
            with self._path.open("a", encoding="utf-8") as stream:
                stream.write(f"\n{json.dumps([number, result])}")
        except (OSError, DataError) as error:
            if not self._failed:
                log.warning("If this batch is interrupted, it will start again: %s", error)
            self._failed = True

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink(missing_ok=True)
            self._inputs_path.unlink()
