"""Events: any object, sent to those who listen for its class or one of its bases."""

import itertools
from collections.abc import Callable
from typing import Any

from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.listeners import Listener, ignore
from gamefeatures.basics.scope import Scope, callable_name


class Events:
    def __init__(self) -> None:
        self.audiences: dict[type, tuple[Listener, ...]] = {}
        """For each class of event sent since the listeners last changed, who hears it."""
        self._listeners: dict[type, dict[int, Listener]] = {}
        self._serials = itertools.count()

    def listen(self, scope: Scope, cls: type, call: Callable[[Any], object]) -> None:
        if not isinstance(cls, type):
            raise GameFeaturesError(f"Listen for an event's class, not for {cls!r}.")
        listener, serial = Listener(scope._bind(call)), next(self._serials)

        def remove() -> None:
            listener.call = ignore
            del self._listeners[cls][serial]
            if not self._listeners[cls]:
                del self._listeners[cls]
            self.audiences.clear()

        what = f"{callable_name(call)} ({cls.__name__})"
        listener.step = scope._record("listener", what, remove)
        self._listeners.setdefault(cls, {})[serial] = listener
        self.audiences.clear()

    def audience(self, cls: type) -> tuple[Listener, ...]:
        found: dict[int, Listener] = {}
        for base in cls.__mro__:
            found.update(self._listeners.get(base, {}))
        audience = self.audiences[cls] = tuple(found[serial] for serial in sorted(found))
        return audience
