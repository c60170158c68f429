"""One match as plain data, and playing it, on whichever machine."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import Any

import msgspec

from gamefeatures import Engine, Game, GameFeaturesError, Setup
from gamefeatures.commands import Launch, plugins_print_to_stderr, result_of

Result = dict[str, Any]

# Engines share `sys.modules`, and a Dask worker may have several threads.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Variant:
    name: str
    url: str
    experience: str | None
    enable: tuple[str, ...]
    disable: tuple[str, ...]
    project: str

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
    variant: Variant
    setup: Setup
    """What the game must be made of, wherever it is played."""
    seed: int
    players: int
    seconds: float


def play(job: Job) -> Result:
    """Return what `run --json` would print. A match that cannot start has that as its fault."""
    try:
        with (
            _ONE_AT_A_TIME,
            plugins_print_to_stderr(),
            Engine(project=job.variant.project) as engine,
        ):
            game = job.variant.open(engine, job.seed)
            if game.setup != job.setup:
                return failure(
                    job,
                    f"This worker's game is not the same: {_difference(game.setup, job.setup)}.",
                )
            launch = Launch(engine, seconds=job.seconds, players=job.players)
            launch.begin(game)
            launch.play(game)
            facts = {
                "ended": game.ended,
                "success": game.success,
                "seconds": game.ticks / engine.tick_rate,
            }
            result = {"variant": job.variant.name, "seed": job.seed, **result_of(game), **facts}
    except GameFeaturesError as error:
        return failure(job, str(error))
    plain: Result = msgspec.json.decode(msgspec.json.encode(result, enc_hook=str))
    return plain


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


def _difference(own: Setup, wanted: Setup) -> str:
    names = sorted({each.name for each in set(own.features) ^ set(wanted.features)})
    return f"it differs in {', '.join(names)}" if names else "its gamefeatures.toml differs"
