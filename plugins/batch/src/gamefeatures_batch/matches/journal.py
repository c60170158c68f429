"""The finished matches of an unfinished batch, kept so that it can go on."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from gamefeatures import Engine
from gamefeatures_batch.matches.jobs import Job, Result

log = logging.getLogger("gamefeatures.batch")


class Journal:
    """It is named by all that decides the results, so another batch never reads it."""

    def __init__(self, engine: Engine, jobs: Iterable[Job]) -> None:
        digest, names = hashlib.sha256(), set[str]()
        for job in jobs:
            digest.update(repr(job).encode())
            names.update(each.name for each in job.setup.features)
        for folder in (engine.features[name].files for name in sorted(names)):
            for file in sorted(folder.rglob("*.py")) if isinstance(folder, Path) else ():
                digest.update(file.read_bytes())
        cache = os.environ.get("GAMEFEATURES_CACHE") or platformdirs.user_cache_path(
            "gamefeatures", appauthor=False
        )
        self._path = Path(cache, "batches", f"{digest.hexdigest()[:24]}.jsonl")
        self._failed = False

    def read(self) -> dict[int, Result]:
        done = {}
        with contextlib.suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with contextlib.suppress(ValueError):  # The last line may have been cut.
                    number, result = json.loads(line)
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
