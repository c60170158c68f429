"""Where matches are played: in local processes, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import signal
from collections import Counter, deque
from collections.abc import Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from gamefeatures import GameFeaturesError
from gamefeatures_batch.matches.jobs import Job, Result, failure, play

_TRIES = 3
_KILLER = "The match killed its worker each time that it was tried."


def locally(jobs: Mapping[int, Job], workers: int) -> Generator[tuple[int, Result], None, None]:
    """Each worker is a pool of its own, so one that dies takes only its own match with it."""
    waiting, tries = deque(jobs), Counter[int]()
    idle = [_worker() for _ in range(min(workers, len(jobs)))]
    busy: dict[Future[Result], tuple[int, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                number, worker = waiting.popleft(), idle.pop()
                busy[_submit(worker, jobs[number])] = number, worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                number, worker = busy.pop(future)
                if isinstance(error := future.exception(), BrokenProcessPool):
                    worker.shutdown()
                    worker, tries[number] = _worker(), tries[number] + 1
                idle.append(worker)
                if error is None:
                    yield number, future.result()
                elif not isinstance(error, BrokenProcessPool):
                    yield number, failure(jobs[number], f"{type(error).__name__}: {error}")
                elif tries[number] == _TRIES:
                    yield number, failure(jobs[number], _KILLER)
                else:
                    waiting.appendleft(number)
    finally:
        for child in multiprocessing.active_children() if busy else ():
            child.terminate()
        for worker in (*idle, *(worker for _, worker in busy.values())):
            worker.shutdown(wait=not busy, cancel_futures=True)


def on_dask(jobs: Mapping[int, Job], address: str) -> Generator[tuple[int, Result], None, None]:
    """The scheduler itself plays a killed worker's matches again."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise GameFeaturesError(
            "--scheduler needs Dask: pip install 'gamefeatures-batch[dask]'"
        ) from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GameFeaturesError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        futures = dict(zip(client.map(play, list(jobs.values()), pure=False), jobs, strict=True))
        for future in as_completed(futures, loop=client.loop):
            number = futures.pop(future)
            if future.cancelled():
                raise GameFeaturesError(
                    f"The scheduler at {address} has gone. Run this again to go on."
                )
            if (raised := future.exception()) is None:
                yield number, future.result()
            else:
                cause = _KILLER if isinstance(raised, KilledWorker) else repr(raised)
                yield number, failure(jobs[number], cause)


def _submit(worker: ProcessPoolExecutor, job: Job) -> Future[Result]:
    try:
        return worker.submit(play, job)
    except BrokenProcessPool as error:  # It died while it was idle.
        future: Future[Result] = Future()
        future.set_exception(error)
        return future


def _worker() -> ProcessPoolExecutor:
    # Ctrl-C is the parent's to handle. A fork would copy its threads' locks, and Windows has none.
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
