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

from gamefeatures.kernel.base.activity import Activity
from gamefeatures.kernel.base.errors import GameFeaturesError

log = logging.getLogger("gamefeatures")

T = TypeVar("T")

LONGEST_CHAIN = 100


class LoadState(StrEnum):
    """How far a game or a request has come."""

    UNLOADED = "unloaded"
    """The game or lease was closed, or the request was called off."""
    LOADING = "loading"
    """Files are being fetched, read or imported. No world has changed yet."""
    ACTIVATING = "activating"
    """Features are going into a world."""
    LOADED = "loaded"
    """The change has taken effect, or the game is running."""
    DEACTIVATING = "deactivating"
    """The game is closing, or waits for a feature that has asked for time to leave."""
    FAILED = "failed"
    """It failed, and `error` says why."""


class SlowStep(NamedTuple):
    """A slow step that changes no engine, and so may run on another thread."""

    call: Callable[[], Any]
    reason: str
    progress: float = 0.0


Job = Generator[SlowStep, Any, T]
"""Yields its slow steps and is sent their results. All the rest runs between ticks."""


class Request:
    """A change that was asked for. It takes effect between ticks, whole or not at all."""

    def __init__(self, queue: RequestQueue) -> None:
        """:meta private:"""
        self.state: LoadState = LoadState.LOADING
        """How far it has come. It is LOADED once it has taken effect."""
        self.progress: float = 0.0
        """How much of the work is done, from 0 to 1. It never goes back."""
        self.waiting_for: str = "the end of the tick"
        """What is being done, in words for a loading screen. Empty once done."""
        self.error: GameFeaturesError | None = None
        """Why it failed, or None."""
        self._queue = queue
        self._job: Job[None] | None = None
        self._background = False
        self._step: Future[Any] | None = None
        self._lane: object = None
        self._cleans_up = False
        self._chain = 0
        """How many requests led to it, each making the next."""

    @property
    def done(self) -> bool:
        """Whether it has taken effect, failed or been called off."""
        return self._job is None

    def wait(self) -> None:
        """Block until it is done, and raise its error if it failed. Not allowed inside a tick."""
        if self._queue.busy and not self.done:
            raise GameFeaturesError("A request cannot be waited for inside a tick.")
        self._queue.finish(self)

    def _end(self, state: LoadState) -> None:
        self.state, self.waiting_for = state, ""
        self._job = self._step = self._lane = None

    def _advance(self) -> None:
        """Run the job until it ends, or until it waits for another thread."""
        future = self._step
        try:
            while self._job is not None:
                if future is not None and self._background and not future.done():
                    self._step = future
                    return
                if future is not None and (error := future.exception()):
                    step = self._job.throw(error)
                else:
                    step = self._job.send(future.result() if future else None)
                self.waiting_for, self.progress = step.reason, max(self.progress, step.progress)
                log.info("%s", step.reason)
                future = _start(step, self._background)
        except StopIteration:
            self.progress = 1.0
            self._end(LoadState.LOADED)
        except GameFeaturesError as error:
            self.error = error
            self._end(LoadState.FAILED)
        except BaseException:
            self._end(LoadState.FAILED)
            raise


class RequestQueue:
    """An engine's one queue. It keeps changes out of ticks, and out of each other.

    Requests run in order. One that waits for a thread holds up only the later ones of its lane.
    """

    def __init__(self) -> None:
        self.activity = Activity()
        self._pending: list[Request] = []
        self._chain = 0

    @property
    def busy(self) -> bool:
        return self.activity.depth > 0

    @property
    def is_running_a_request(self) -> bool:
        return self._chain > 0

    @property
    def chain_is_endless(self) -> bool:
        """Whether requests have been making requests for longer than any game has need of."""
        return self._chain > LONGEST_CHAIN

    def submit(
        self, request: Request, job: Job[None], wait: bool = True, lane: object = None
    ) -> None:
        request._job, request._background = job, not wait
        request._lane, request._chain = lane, self._chain + 1
        self._pending.append(request)
        if wait and self.busy:
            self.activity.when_idle = self.poll
        elif wait:
            self.finish(request)

    def between_ticks(self, call: Callable[[], object], cleans_up: bool = False) -> None:
        def job() -> Job[None]:
            yield from ()
            call()

        request = Request(self)
        request._cleans_up = cleans_up
        self.submit(request, job())

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block raises, call off the requests that it made, except those that clean up."""
        first = len(self._pending)
        try:
            yield
        except BaseException:
            for request in self._pending[first:]:
                if not request._cleans_up:
                    self.cancel(request)
            raise

    def run(self, job: Job[T]) -> T:
        """Run a job that changes no world, and so need not wait for the end of a tick."""
        results: list[T] = []

        def keep_result() -> Job[None]:
            results.append((yield from job))

        request = Request(self)
        request._job, request._chain = keep_result(), self._chain
        self.finish(request)
        return results[0]

    def finish(self, request: Request) -> None:
        """Block until a request is done, with those before it in its lane. Raise if it failed."""
        outermost = not self.busy
        with self.activity:
            lane = [each for each in self._pending if each._lane is request._lane is not None]
            for earlier in lane[: lane.index(request)] if request in lane else ():
                earlier._background = False
                self._advance(earlier, log_error=True)
            request._background = False
            self._advance(request, log_error=False)
            if outermost:
                self._advance_all()
            if request.error is not None:
                raise request.error

    def poll(self) -> None:
        """Take each request as far as it can go now, with those that they make in turn."""
        if self._pending and not self.busy:
            with self.activity:
                self._advance_all()

    def cancel(self, request: Request) -> None:
        job = request._job
        if job is None or inspect.getgeneratorstate(job) != "GEN_RUNNING":
            if job is not None or request.state is LoadState.LOADING:
                request._end(LoadState.UNLOADED)
            if job is not None:
                job.close()

    def cancel_all(self, lane: object = None) -> None:
        for request in [each for each in self._pending if lane is None or each._lane is lane]:
            self.cancel(request)

    def _advance_all(self) -> None:
        held: set[int] = set()
        try:
            for request in self._pending:  # It grows meanwhile.
                if id(request._lane) not in held and not request.done:
                    self._advance(request, log_error=True)
                    if request._lane is not None:
                        held.add(id(request._lane))
        finally:
            self._pending = [each for each in self._pending if not each.done]
            self.activity.when_idle = None

    def _advance(self, request: Request, log_error: bool) -> None:
        was_done, outer, self._chain = request.done, self._chain, request._chain
        try:
            request._advance()
        finally:
            self._chain = outer
        if log_error and request.error is not None and not was_done:
            log.error("%s", request.error)


def _start(work: SlowStep, in_background: bool) -> Future[Any]:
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
