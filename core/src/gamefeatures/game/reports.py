"""What features have to say of a game."""

from collections.abc import Callable, Mapping
from typing import Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.listeners import Report
from gamefeatures.kernel.base.scope import Scope, UndoStep, callable_name


class Reports:
    """The reports of one game, by the scope that added each."""

    def __init__(self, fault: Report) -> None:
        self._report = fault
        self._makers: dict[UndoStep, Callable[[], Mapping[str, Any]]] = {}

    def add(self, scope: Scope, make: Callable[[], Mapping[str, Any]]) -> None:
        step = scope.record("report", callable_name(make), lambda: self._makers.pop(step))
        self._makers[step] = scope.bind(make)

    def by_feature(self) -> dict[str, dict[str, Any]]:
        reports: dict[str, dict[str, Any]] = {}
        for step, make in list(self._makers.items()):
            try:
                reports.setdefault(step.scope.feature.name, {}).update(make())
            except PLUGIN_ERRORS as error:
                step.end()
                self._report(error, step.scope, f"report {step.what}")
        return reports
