"""Plays matches in local processes."""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from gamefeatures_batch.matches.jobs import WORKER_DIED, Job, Result, failure, play

_TRIES = 3
_LONGEST_WAIT = 0.2
"""In seconds. On Windows, Ctrl-C is noticed only between waits."""


def locally(
    jobs: Mapping[int, Job], workers: int | None
) -> Generator[tuple[int, Result], None, None]:
    """Each worker is a pool of its own, so one that dies takes only its own match with it."""
    waiting, tries = deque(jobs), Counter[int]()
    idle = [_worker() for _ in range(min(workers or _cores(), len(jobs)))]
    busy: dict[Future[Result], tuple[int, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                number, worker = waiting.popleft(), idle.pop()
                busy[_submit(worker, jobs[number])] = number, worker
            for future in wait(busy, _LONGEST_WAIT, FIRST_COMPLETED).done:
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
                    yield number, failure(jobs[number], WORKER_DIED)
                else:
                    waiting.appendleft(number)
    finally:
        for child in multiprocessing.active_children() if busy else ():
            child.terminate()
        for worker in (*idle, *(worker for _, worker in busy.values())):
            worker.shutdown(wait=not busy, cancel_futures=True)


def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def _submit(worker: ProcessPoolExecutor, job: Job) -> Future[Result]:
    try:
        return worker.submit(play, job)
    except BrokenProcessPool as error:  # It died while it was idle.
        future: Future[Result] = Future()
        future.set_exception(error)
        return future


def _worker() -> ProcessPoolExecutor:
    # A fork would copy the parent's threads' locks, and Windows has none.
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    # The parent has shown the notices once, and faults go back with each result.
    log = logging.getLogger("gamefeatures")
    log.handlers, log.propagate = [logging.NullHandler()], False
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's worker would wait for ever on a parent that was killed."""
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)
