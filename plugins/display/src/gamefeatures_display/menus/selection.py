"""What a player has chosen in a menu."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gamefeatures import Engine, Explanation, GameUrl


@dataclass(frozen=True)
class Selection:
    """The map, experience, features and options that are chosen in a menu."""

    map: str = ""
    experience: str | None = None
    switches: Mapping[str, bool] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    start: str = ""

    @property
    def url(self) -> str:
        return str(GameUrl(map=self.map, options=self.options, start=self.start))

    @property
    def enable(self) -> tuple[str, ...]:
        return tuple(name for name, on in self.switches.items() if on)

    @property
    def disable(self) -> tuple[str, ...]:
        return tuple(name for name, on in self.switches.items() if not on)

    def switched(self, feature: str, on: bool) -> Selection:
        return replace(self, switches={**self.switches, feature: on})

    def with_setting(self, feature: str, key: str, value: Any) -> Selection:
        # The option may be there under its short name, which the long one must replace.
        options = {name: text for name, text in self.options.items() if name != key.casefold()}
        return replace(self, options=options | {f"{feature}.{key}".casefold(): as_option(value)})

    def explain(self, engine: Engine) -> Explanation:
        return engine.explain(
            self.url, experience=self.experience, enable=self.enable, disable=self.disable
        )


def is_password(option: str) -> bool:
    return option.rpartition(".")[2] == "password"


def as_option(value: Any) -> str:
    """Return a setting's value as a URL writes it."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_option, value))
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
