"""Says what a saved game will lack, by file and line."""

import inspect
from collections.abc import Iterator
from typing import Any

from gamefeatures.kernel.base.scope import GAME, HOST, Scope
from gamefeatures.kernel.state.capture import Capture, method_of, state_timers
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING


def losses(kernel: Kernel, capture: Capture) -> Iterator[tuple[str, str]]:
    """Yield each loss with the feature at fault, given a capture that has run."""

    def lasts(scope: Scope) -> bool:
        is_features = scope.feature.name not in (HOST, GAME) and scope.presenter is None
        return is_features and FLEETING not in capture.owner(scope)[0][1:]

    for timer in state_timers(kernel):
        is_declared = timer.origin is not None and timer.origin.maker.open
        if not is_declared and method_of(timer)[0] is None and lasts(timer.scope):
            yield (
                timer.scope.feature.name,
                f"{place_of(timer.call)}: a timer for {timer.step.what} was set during play, and "
                "is lost unless `begin_play` sets it again. Make it a method of a component.",
            )
    for listener in kernel.events.from_play:
        if lasts(scope := listener.step.scope):
            yield (
                scope.feature.name,
                f"{place_of(listener.call)}: the listener {listener.step.what} was added during "
                "play, and is lost unless `begin_play` adds it again. Add it only there.",
            )
    for each in kernel.extensions.values():
        yield from getattr(each, "losses", tuple)()
    for (cls, name), held in capture.opaque.items():
        yield (
            kernel.library.name_of_class(cls).partition(":")[0],
            f"{place_of(cls, name)}: {cls.__name__}.{name} holds a {held}, which is not saved. "
            "Keep plain values in it, or declare it as `transient` and make it in `begin_play`.",
        )


def place_of(code: Any, word: str = "") -> str:
    """Return the file and line of a function or a class, or of its first line with `word`."""
    code = getattr(code, "func", code)
    if compiled := getattr(code, "__code__", None):
        return f"{compiled.co_filename}:{compiled.co_firstlineno}"
    cls = code if isinstance(code, type) else type(code)
    try:
        lines, first = inspect.getsourcelines(cls)
    except (OSError, TypeError):
        return cls.__module__
    at = next((at for at, line in enumerate(lines) if word and word in line), 0)
    return f"{inspect.getsourcefile(cls)}:{first + at}"
