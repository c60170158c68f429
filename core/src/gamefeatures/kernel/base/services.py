"""Objects that features offer each other, found by class."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gamefeatures.kernel.base.scope import ClashError, Scope


class Services:
    """The services of a world or an engine. A world's fall back on its engine's."""

    def __init__(self, fallback: Services | None = None) -> None:
        self._provided: dict[object, tuple[object, Scope]] = {}
        self._fallback = fallback

    def provide(self, scope: Scope, cls: Callable[..., object], service: object) -> None:
        if cls in self._provided:
            holder = self._provided[cls][1].feature.name
            raise ClashError(
                f"{scope.feature.name} provides {cls.__name__}, which {holder} already provides.",
                holder,
            )
        scope.record("service", cls.__name__, lambda: self._provided.pop(cls))
        self._provided[cls] = service, scope

    def get(self, cls: object) -> Any:
        if found := self._provided.get(cls):
            return found[0]
        return self._fallback.get(cls) if self._fallback else None
