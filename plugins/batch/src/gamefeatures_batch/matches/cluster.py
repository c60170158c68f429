"""Plays matches on a Dask cluster."""

from __future__ import annotations

import logging
import pickle
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from gamefeatures import GameFeaturesError
from gamefeatures_batch.matches.jobs import WORKER_DIED, Job, Result, failure, play

log = logging.getLogger("gamefeatures.batch")

_CONNECT_SECONDS = 15


def on_dask(jobs: Mapping[int, Job], address: str) -> Generator[tuple[int, Result], None, None]:
    """The scheduler itself plays a killed worker's matches again, a few times."""
    try:
        from distributed import Client
    except ImportError:
        raise GameFeaturesError(
            "--scheduler needs Dask. Run: pip install dask distributed"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GameFeaturesError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            log.warning("The scheduler at %s has no worker yet. The batch waits for one.", address)
        suspects = []
        for number, result in _results(client, jobs, address):
            if result is None:
                suspects.append(number)
            else:
                yield number, result
        # Dask blames every match that a dying worker held, so each gets a trial of its own.
        for number in suspects:
            for _, result in _results(client, {number: jobs[number]}, address):
                yield number, result or failure(jobs[number], WORKER_DIED)


def _results(
    client: Any, jobs: Mapping[int, Job], address: str
) -> Iterator[tuple[int, Result | None]]:
    """Yield None for a match whose workers kept dying."""
    from distributed import KilledWorker, as_completed

    gone = GameFeaturesError(f"The scheduler at {address} has gone. Run this again to go on.")

    # The scheduler unpickles its tasks, and need not have gamefeatures. So they are bytes, and a
    # nested function, which Dask sends as code and not by its module's name.
    def play_match(call: bytes) -> Any:
        return pickle.loads(call)()

    calls = [pickle.dumps(partial(play, job)) for job in jobs.values()]
    futures = dict(zip(client.map(play_match, calls, pure=False), jobs, strict=True))
    for future in as_completed(futures, loop=client.loop):
        number = futures.pop(future)
        try:
            # A finished result is still on its worker, and may yet be lost with it.
            result = future.result()
        except KilledWorker:
            result = None
        except Exception as error:
            if isinstance(error, CancelledError) or future.status != "error":
                raise gone from error
            result = failure(jobs[number], f"{type(error).__name__}: {error}")
        yield number, result
