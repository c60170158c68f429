"""One match as plain data, and playing it, on whichever machine."""

from __future__ import annotations

import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamefeatures import (
    Engine,
    FeatureState,
    Game,
    GameFeaturesError,
    Setup,
    local_file,
    read_bytes,
)
from gamefeatures.commands import Launch, plugins_print_to_stderr, result_of
from gamefeatures.files import files_read
from gamefeatures_batch.matches.inputs import digests, files_of
from gamefeatures_batch.versions import core_version

Result = dict[str, Any]

WORKER_DIED = "The match killed its worker each time that it was tried."

# Engines share `sys.modules`, and a Dask worker may have several threads.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Variant:
    """One combination of the features and settings that a batch compares."""

    name: str
    url: str
    experience: str | None
    enable: tuple[str, ...]
    disable: tuple[str, ...]
    project: str
    loose_map: str = ""

    def open(self, engine: Engine, seed: int) -> Game:
        return engine.open(
            self.url,
            experience=self.experience,
            enable=self.enable,
            disable=self.disable,
            seed=seed,
        )


@dataclass(frozen=True)
class Job:
    """One match to play: all that a worker needs."""

    variant: Variant
    setup: Setup
    """What the game must be made of, wherever it is played."""
    code_hash: str
    seed: int
    players: int
    seconds: float


def play(job: Job) -> Result:
    """Return what `run --json` would print, and under `inputs` the files that the match read.

    A match that cannot start has that as its fault.
    """
    try:
        with (
            _ONE_AT_A_TIME,
            plugins_print_to_stderr(),
            files_read() as inputs,
            Engine(project=job.variant.project) as engine,
        ):
            game = job.variant.open(engine, job.seed)
            if game.setup != job.setup or code_hash(game) != job.code_hash:
                what = _difference(game.setup, job.setup)
                return failure(job, f"This worker's game is not the same: it differs in {what}.")
            launch = Launch(engine, seconds=job.seconds, players=job.players)
            launch.begin(game)
            launch.play(game)
            for feature in engine.features:  # Some may have come in since the start.
                if feature.state in (FeatureState.LOADED, FeatureState.ACTIVE):
                    inputs.update(files_of(feature, ".py"))
            result = {"variant": job.variant.name, "seed": job.seed, **_finish(game)}
            return result | {"inputs": digests(inputs)}
    except GameFeaturesError as error:
        return failure(job, str(error))


def code_hash(game: Game) -> str:
    """Return a hash of what a Setup leaves out: the core's version, code, and a loose map."""
    files = [local_file(Path(game.url.file))] if game.url.file else []
    for name in game.features:
        files += files_of(game.engine.features[name], ".py")
    digest = hashlib.sha256(core_version().encode())
    for file in files:
        digest.update(read_bytes(file).replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def failure(job: Job, message: str) -> Result:
    fault = {
        "feature": "batch",
        "version": "",
        "actor": None,
        "message": message,
        "traceback": "",
        "where": "",
    }
    blank: Result = {
        "state_hash": None,
        "ticks": 0,
        "reports": {},
        "ended": False,
        "success": False,
    }
    return {"variant": job.variant.name, "seed": job.seed, **blank, "faults": [fault]}


def _finish(game: Game) -> Result:
    seconds = game.ticks / game.engine.tick_rate
    ending = {"ended": game.ended, "success": game.success, "seconds": seconds}
    return result_of(game, close=True) | ending


def _difference(own: Setup, wanted: Setup) -> str:
    if own == wanted:
        return "a feature's code, the loose map or the core's version"
    names = sorted({each.name for each in set(own.features) ^ set(wanted.features)})
    return ", ".join(names) or "gamefeatures.toml"
