"""The finished matches of an unfinished batch, kept so that it can go on."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from gamefeatures_batch.matches.jobs import Job, Result

log = logging.getLogger("gamefeatures.batch")

_FORMAT = b"gamefeatures journal 1"


class Journal:
    """It is named by its format and by all that decides the results, so no other batch reads it."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        digest = hashlib.sha256(_FORMAT)
        for job in jobs:
            digest.update(ascii(job).encode())
        cache = os.environ.get("GAMEFEATURES_CACHE") or platformdirs.user_cache_path(
            "gamefeatures", appauthor=False
        )
        self._path = Path(cache, "batches", f"{digest.hexdigest()[:24]}.jsonl")
        self._jobs, self._failed = jobs, False

    def read(self) -> dict[int, Result]:
        """Pass over a line that was cut or damaged: its match is played again."""
        done = {}
        with contextlib.suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError, LookupError):
                    number, result = json.loads(line)
                    if number >= 0 and result["seed"] == self._jobs[number].seed:
                        done[number] = result
        return done

    def add(self, number: int, result: Result) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as stream:
                stream.write(f"\n{json.dumps([number, result])}")
        except OSError as error:
            if not self._failed:
                log.warning("If this batch is interrupted, it will start again: %s", error)
            self._failed = True

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()
