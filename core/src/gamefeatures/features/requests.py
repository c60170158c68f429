"""Changes that take effect between ticks, and the slow work that may come before them."""

from __future__ import annotations

import inspect
import logging
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from gamefeatures.basics.errors import GameFeaturesError

log = logging.getLogger("gamefeatures")

T = TypeVar("T")


class LoadState(StrEnum):
    """How far a game or a request has come."""

    UNLOADED = "unloaded"
    LOADING = "loading"
    ACTIVATING = "activating"
    LOADED = "loaded"
    DEACTIVATING = "deactivating"
    FAILED = "failed"


class Work(NamedTuple):
    """A slow step that changes no engine, and so may run on another thread."""

    call: Callable[[], Any]
    reason: str
    progress: float = 0.0


Job = Generator[Work, Any, T]
"""Yields its slow steps and is sent their results. All the rest runs between ticks."""


class Request:
    """A change that was asked for. It takes effect between ticks, whole or not at all."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.state: LoadState = LoadState.LOADING
        self.progress: float = 0.0
        """From 0 to 1. It never goes back."""
        self.waiting_for: str = "the end of the tick"
        """What is being done, in words for a loading screen. Empty once done."""
        self.error: GameFeaturesError | None = None
        self._dispatcher = dispatcher
        self._job: Job[None] | None = None
        self._background = False
        self._work: Future[Any] | None = None

    @property
    def done(self) -> bool:
        """Whether it has taken effect, failed or been called off."""
        return self._job is None

    def wait(self) -> None:
        """Finish now, and raise if that fails. Only between ticks."""
        if self._dispatcher.busy and not self.done:
            raise GameFeaturesError("A request cannot be waited for inside a tick.")
        self._dispatcher.finish(self)

    def _cancel(self) -> None:
        if self._job is not None and inspect.getgeneratorstate(self._job) != "GEN_RUNNING":
            job = self._job
            self._end(LoadState.UNLOADED)
            job.close()

    def _end(self, state: LoadState) -> None:
        self.state, self.waiting_for, self._job, self._work = state, "", None, None

    def _advance(self) -> None:
        """Run the job until it ends, or until it waits for another thread."""
        work = self._work
        try:
            while self._job is not None:
                if work is not None and self._background and not work.done():
                    self._work = work
                    return
                if work is not None and (error := work.exception()):
                    step = self._job.throw(error)
                else:
                    step = self._job.send(work.result() if work else None)
                self.waiting_for, self.progress = step.reason, max(self.progress, step.progress)
                log.info("%s", step.reason)
                work = _start(step, self._background)
        except StopIteration:
            self.progress = 1.0
            self._end(LoadState.LOADED)
        except GameFeaturesError as error:
            self.error = error
            self._end(LoadState.FAILED)
        except BaseException:
            self._end(LoadState.FAILED)
            raise


class Dispatcher:
    """Keeps changes out of ticks, and out of each other."""

    def __init__(self) -> None:
        self.busy = 0
        self.pending: list[Request] = []

    def submit(self, request: Request, job: Job[None], wait: bool = True) -> None:
        request._job, request._background = job, not wait
        if wait and not self.busy:
            self.finish(request)
        else:
            self.pending.append(request)

    def between_ticks(self, call: Callable[[], object]) -> None:
        def job() -> Job[None]:
            yield from ()
            call()

        self.submit(Request(self), job())

    def finish(self, request: Request) -> None:
        request._background = False
        with self.occupied():
            request._advance()
        self.poll()
        if request.error is not None:
            raise request.error

    def poll(self) -> None:
        """Take each request as far as it can go now, with those that they make in turn."""
        if self.busy:
            return
        index = 0
        try:
            while index < len(self.pending):
                request, index = self.pending[index], index + 1
                if not request.done:
                    with self.occupied():
                        request._advance()
                    if request.error is not None:
                        log.error("%s", request.error)
        finally:
            self.pending = [request for request in self.pending if not request.done]

    def run(self, job: Job[T]) -> T:
        """Run a job that changes no world, and so need not wait for the end of a tick."""
        results: list[T] = []

        def keep_result() -> Job[None]:
            results.append((yield from job))

        request = Request(self)
        request._job = keep_result()
        self.finish(request)
        return results[0]

    @contextmanager
    def occupied(self) -> Iterator[None]:
        self.busy += 1
        try:
            yield
        finally:
            self.busy -= 1


def _start(work: Work, in_background: bool) -> Future[Any]:
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work.call())
        except BaseException as error:
            future.set_exception(error)

    if in_background:
        # A daemon, so that a stalled download cannot keep the process from ending.
        name = f"gamefeatures: {work.reason}"
        threading.Thread(target=copy_context().run, args=(run,), name=name, daemon=True).start()
    else:
        run()
    return future
