"""Events: any object, sent to those who listen for its class or one of its bases."""

import itertools
from collections.abc import Callable
from typing import Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.kernel.base.listeners import Listener, Report
from gamefeatures.kernel.base.profiler import profiling
from gamefeatures.kernel.base.scope import Scope


class Events:
    """One world's listeners, by the class that they listen for."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._listeners: dict[type, dict[int, Listener]] = {}
        self._audiences: dict[type, tuple[Listener, ...]] = {}
        """For each class of event sent since the listeners last changed, who hears it."""
        self._serials = itertools.count()
        self.from_play: dict[Listener, None] = {}
        """Those that no set-up code added, which a saved game lacks."""

    def listen(
        self, scope: Scope, cls: type, call: Callable[[Any], object], from_play: bool = False
    ) -> None:
        if not isinstance(cls, type):
            raise GameFeaturesError(f"Listen for an event's class, not for {cls!r}.")
        serial = next(self._serials)

        def remove(listener: Listener) -> None:
            del self._listeners[cls][serial]
            self.from_play.pop(listener, None)
            if not self._listeners[cls]:
                del self._listeners[cls]
            self.forget_classes()

        listener = Listener(scope, call, cls.__name__, remove)
        self._listeners.setdefault(cls, {})[serial] = listener
        if from_play:
            self.from_play[listener] = None
        self.forget_classes()

    def emit(self, event: object) -> None:
        audience, is_untimed = self._audiences.get(type(event)), not profiling
        for listener in self._audience(type(event)) if audience is None else audience:
            try:
                # Through a name: `listener.call(event)` would be looked up as a method, slowly.
                call = listener.call if is_untimed else listener.timed()
                call(event)
            except PLUGIN_ERRORS as error:
                listener.fail(error, self._report)

    def forget_classes(self) -> None:
        self._audiences.clear()

    def _audience(self, cls: type) -> tuple[Listener, ...]:
        found: dict[int, Listener] = {}
        for base in cls.__mro__:
            found.update(self._listeners.get(base, {}))
        audience = self._audiences[cls] = tuple(found[serial] for serial in sorted(found))
        return audience
