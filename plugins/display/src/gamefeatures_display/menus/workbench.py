"""The authors' screen: every map, experience, feature and setting, by its id."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from gamefeatures import (
    Button,
    Element,
    Explanation,
    Feature,
    Grid,
    Listing,
    Scope,
    TextField,
    translatable,
)
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.events import MENU, start_of
from gamefeatures_display.menus.page import section, tick_box
from gamefeatures_display.menus.selection import Selection, as_option, is_password


@dataclass
class Workbench(Chooser):
    """The free choice of everything. Nothing that is chosen here is remembered."""

    name = "workbench"
    heading = translatable("Workbench")
    has_main_button = True

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        return {
            "maps": self._map_list,
            "experiences": self._experience_list,
            "features": self._features,
            "clashes": self.clashes,
            "settings": self._settings,
        }

    def buttons(self) -> list[Element]:
        if self.front.at_title:
            return [Button(self.tr("Start"), self._start, "primary")]
        return []

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self._maps = self.engine.maps()
        self._experiences = [each for each in self.engine.experiences() if each.id != MENU]
        self._drafts: dict[tuple[str, str], str] = {}
        """The settings that have been typed, and not yet entered."""

    def _start(self) -> None:
        if all(self._enter(*each) for each in list(self._drafts)):
            self.front.next = start_of(self.selection)

    def _map_list(self) -> Element:
        def pick(name: str) -> None:
            # Another map may be of another game, which knows nothing of the earlier choices.
            kept = replace(self.selection, map=name, start="")
            self.choose(kept) or self.choose(Selection(name))

        return section(self.tr("Map"), _choice(self._maps, self.selection.map, pick))

    def _experience_list(self) -> Element:
        def pick(name: str) -> None:
            self.choose(replace(self.selection, experience=name))

        now = self.explanation.experience if self.explanation else ""
        return section(self.tr("Experience"), _choice(self._experiences, now, pick))

    def _features(self) -> Element:
        def switch(name: str, on: bool) -> None:
            self.choose(self.selection.switched(name, on))

        on = _settings_of(self.explanation)
        boxes = (tick_box(e.name, e.name in on, partial(switch, e.name)) for e in self._switchable)
        return section(self.tr("Features"), Grid(*boxes, columns=4))

    @cached_property
    def _switchable(self) -> list[Feature]:
        return [e for e in self.engine.features if e.plays or e.replaces or e.cosmetic]

    def _settings(self) -> Element:
        fields = [
            TextField(
                f"{name}.{key}",
                self._drafts.get((name, key), as_option(value)),
                partial(self._drafts.__setitem__, (name, key)),
                partial(self._enter, name, key),
            )
            for name, settings in _settings_of(self.explanation).items()
            for key, value in settings.items()
            if not is_password(key)
        ]
        return section(self.tr("Settings. Enter applies one."), Grid(*fields, columns=4))

    def _enter(self, feature: str, key: str) -> bool:
        text = self._drafts.pop((feature, key), None)
        return text is None or self.choose(self.selection.with_setting(feature, key, text))


def _choice(listings: list[Listing], now: str, pick: Callable[[str], None]) -> Element:
    buttons = (Button(e.id, partial(pick, e.id), "selected" * (e.id == now)) for e in listings)
    return Grid(*buttons, columns=4)


def _settings_of(explanation: Explanation | None) -> dict[str, dict[str, object]]:
    return explanation.settings if explanation else {}
