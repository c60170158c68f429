"""What features have to say of a game."""

from collections.abc import Callable, Mapping
from typing import Any

from gamefeatures.basics.errors import PLUGIN_ERRORS
from gamefeatures.basics.listeners import Report
from gamefeatures.basics.scope import Scope, Step, callable_name


class Reports:
    def __init__(self, fault: Report) -> None:
        self._fault_ = fault
        self._makers: dict[Step, Callable[[], Mapping[str, Any]]] = {}

    def add(self, scope: Scope, make: Callable[[], Mapping[str, Any]]) -> None:
        step = scope._record("report", callable_name(make), lambda: self._makers.pop(step))
        self._makers[step] = scope._bind(make)

    def by_feature(self) -> dict[str, dict[str, Any]]:
        reports: dict[str, dict[str, Any]] = {}
        for step, make in list(self._makers.items()):
            try:
                reports.setdefault(step.scope.feature.name, {}).update(make())
            except PLUGIN_ERRORS as error:
                step.end()
                self._fault_(error, step.scope, f"report {step.what}")
        return reports
