"""Callbacks that a feature hands to another library's loop, such as esper's or Panda3D's."""

from __future__ import annotations

import inspect
import types
from collections.abc import Callable, Coroutine, Generator
from functools import partial
from typing import Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope, callable_name
from gamefeatures.kernel.world.kernel import Kernel

Steps = Generator[Any, Any, Any]


class EndedGuards:
    """Keeps the stand-ins of closed scopes until the next tick.

    A library that holds one weakly drops it when it is collected, and may be walking its list.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.stand_ins: list[object] = []
        kernel.on_tick(0, self.stand_ins.clear)


def guarded(
    kernel: Kernel, scope: Scope, call: Callable[..., Any], otherwise: object
) -> Callable[..., Any]:
    guard, ended = _Guard(kernel, scope, call, otherwise), kernel.extension(EndedGuards)

    def stand_in(*arguments: object, **keywords: object) -> Any:
        return guard.call(arguments, keywords)

    def end() -> None:
        guard.live = None
        ended.stand_ins.append(stand_in)

    stand_in.__name__ = stand_in.__qualname__ = guard.name
    scope.record("callback", guard.name, end)
    return stand_in


class _Guard:
    """Runs a callback as its feature, until it raises or its scope closes."""

    def __init__(
        self, kernel: Kernel, scope: Scope, call: Callable[..., Any], otherwise: object
    ) -> None:
        self.name, self._otherwise = callable_name(call), otherwise
        self._is_coroutine = inspect.iscoroutinefunction(call)
        self._is_generator = inspect.isgeneratorfunction(call)
        self.live: tuple[Kernel, Scope, Callable[..., Any]] | None = kernel, scope, call
        """None once it has stopped, so that a library which keeps it keeps no world."""

    def call(self, arguments: tuple[object, ...], keywords: dict[str, object]) -> Any:
        if self.live is None:
            return self._when_stopped()
        result = self._run(partial(self.live[2], *arguments, **keywords))
        if isinstance(result, types.GeneratorType):
            return self._steps(result)
        return self._awaited(result) if isinstance(result, types.CoroutineType) else result

    def _when_stopped(self) -> Any:
        """Whoever awaits or iterates the result still can."""
        nothing: Steps = (each for each in range(0))
        if self._is_coroutine:
            return self._awaited(nothing)
        return self._steps(nothing) if self._is_generator else self._otherwise

    def _run(self, call: Callable[[], Any]) -> Any:
        if self.live is None:
            return self._otherwise
        kernel, scope, _ = self.live
        with kernel.activity:
            try:
                if not kernel.profiler.readers:  # The scope may be a host's, of no world.
                    return scope.bind(call)()
                return kernel.profiler.time(scope.feature.name, scope.bind(call))
            except PLUGIN_ERRORS as error:
                self.live = None
                kernel.faults.report(error, scope, f"callback {self.name}")
        return self._otherwise

    def _steps(self, inner: Steps | Coroutine[Any, Any, Any]) -> Steps:
        """A generator's code runs after the call has returned, so each step is guarded too."""
        sent, thrown = None, None
        try:
            while True:
                outcome = self._run(partial(_resume, inner, sent, thrown))
                if self.live is None:
                    return self._otherwise
                if outcome[0] == "returned":
                    return outcome[1]
                if outcome[0] == "passed on":
                    raise outcome[1]
                try:
                    sent, thrown = (yield outcome[1]), None
                except PLUGIN_ERRORS as error:
                    sent, thrown = None, error
        finally:
            self._run(inner.close)

    async def _awaited(self, inner: Steps | Coroutine[Any, Any, Any]) -> Any:
        return await types.coroutine(lambda: (yield from self._steps(inner)))()


def _resume(
    inner: Steps | Coroutine[Any, Any, Any], sent: object, thrown: BaseException | None
) -> tuple[str, Any]:
    try:
        return "yielded", inner.send(sent) if thrown is None else inner.throw(thrown)
    except StopIteration as stop:
        return "returned", stop.value
    except PLUGIN_ERRORS as error:
        if error is thrown and not isinstance(error, Exception):  # A cancellation is no fault.
            return "passed on", error
        raise
