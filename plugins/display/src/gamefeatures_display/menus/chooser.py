"""The four lists that both menus show: maps, experiences, features and options."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gamefeatures import (
    Button,
    Clash,
    Column,
    Element,
    Explanation,
    GameFeaturesError,
    Listing,
    Row,
    Scope,
    Text,
    Widget,
)
from gamefeatures_display.menus.prompt import Field, Prompt
from gamefeatures_display.menus.selection import Selection, as_option, is_password

MENU = "display/menu"
_PAGE = 11
_CLASHES_A_PAGE = 2


@dataclass
class Chooser(Widget):
    """The base of both menus. It refuses a choice that would not start, and gives the reason."""

    def chosen(self, selection: Selection) -> None:
        """Called before a new selection takes the place of `self.selection`."""

    def begin_play(self, scope: Scope) -> None:
        self.engine = self.world.game.engine
        self.look_for_choices()
        self.selection = Selection()
        self.explanation: Explanation | None = None
        self.message, self.is_error = "", False
        self.entries: Callable[[], list[Element]] = list
        """Gives what features have added to the row of buttons."""
        self._pages: dict[str, int] = {}

    def look_for_choices(self) -> None:
        self.maps = self.engine.maps()
        self._experiences = [each for each in self.engine.experiences() if each.id != MENU]

    def choose(self, selection: Selection, message: str = "") -> bool:
        try:
            self.explanation = selection.explain(self.engine)
        except GameFeaturesError as error:
            self.message, self.is_error = str(error), True
            return False
        self.message, self.is_error = message, False
        self.chosen(selection)
        self.selection = selection
        return True

    def lists(self) -> Element:
        explanation = self.explanation
        return Column(
            Row(
                self._list(self.tr("Map"), [self._map(each) for each in self.maps]),
                self._list(
                    self.tr("Experience"), [self._experience(each) for each in self._experiences]
                ),
                self._list(self.tr("Features"), self._features(explanation) if explanation else []),
                self._list(self.tr("Options"), self._options(explanation) if explanation else []),
                style="top even",
            ),
            Text(self.tr(self.message) or " ", "warning" if self.is_error else "dim"),
            self._clashes(explanation.clashes if explanation else []),
        )

    def _clashes(self, clashes: list[Clash]) -> Element:
        """One line for each set of rivals, however much they both change."""
        things: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for each in clashes:
            things.setdefault((each.winner, each.losers), []).append(
                f"{each.id} {each.key}".strip()
            )
        lines: list[Element] = []
        for (winner, losers), (first, *more) in things.items():
            line = self.tr("{winner} wins over {losers}", winner=winner, losers=", ".join(losers))
            rest = self.tr("and {n} more change", "and {n} more changes", n=len(more))
            lines.append(Text(f"{line}: {first} {rest if more else ''}".strip(), "small warning"))
        shown, turn = self._page("clashes", lines, _CLASHES_A_PAGE)
        return Row(Column(*shown, style="tight"), turn)

    def _page(self, name: str, rows: list[Element], size: int) -> tuple[list[Element], Element]:
        """Return the rows in view, and the button that shows the next."""
        pages = max(1, -(-len(rows) // size))
        page = self._pages.get(name, 0) % pages
        turn = partial(self._pages.update, {name: page + 1})
        label = self.tr("More ({page} of {pages})", page=page + 1, pages=pages)
        return rows[page * size :][:size], Button(label, turn, "dim") if pages > 1 else ""

    def _list(self, title: str, rows: list[Element]) -> Element:
        rows, turn = self._page(title, rows, _PAGE)
        shown = Column(*rows, turn, style="tight right")
        return Column(Text(title, "accent"), shown, style="panel left")

    def _map(self, listing: Listing) -> Element:
        def pick() -> None:
            # Another map may be of another game, which knows nothing of the earlier choices.
            fresh = Selection(listing.id)
            kept = replace(self.selection, map=listing.id)
            self.choose(kept, listing.id) or self.choose(fresh, listing.id)

        selected = self.selection.map == listing.id
        return Button(
            self._title(listing, self.maps), pick, "wide selected" if selected else "wide"
        )

    def _experience(self, listing: Listing) -> Element:
        selection = replace(self.selection, experience=listing.id)
        selected = self.explanation and self.explanation.experience == listing.id
        pick = partial(self.choose, selection, listing.description)
        return Button(
            self._title(listing, self._experiences), pick, "wide selected" if selected else "wide"
        )

    def _features(self, explanation: Explanation) -> list[Element]:
        reasons = {each.name: each.reason for each in explanation.features}
        required = {need for name in reasons for need in self.engine.features[name].requires}
        rows = []
        for feature in self.engine.features:
            name, on = feature.name, feature.name in reasons
            needed = name in required or reasons.get(name, "").startswith("holds")
            pick = partial(self.choose, self.selection.switched(name, not on), feature.description)
            style = f"wide {'checked' if on else 'unchecked'} {'dim' if needed else ''}"
            rows += (
                [(needed, Button(name, pick, style))]
                if feature.plays or feature.replaces or feature.cosmetic
                else []
            )
        return [button for _, button in sorted(rows, key=lambda row: row[0])]

    def _options(self, explanation: Explanation) -> list[Element]:
        rows: list[Element] = []
        for name, every in explanation.settings.items():
            settings = {key: value for key, value in every.items() if not is_password(key)}
            rows += [Text(name, "small dim")] if settings else []
            for key, value in settings.items():
                chosen = next(
                    v for v in explanation.values if (v.id, v.key) == (f"{name}/settings", key)
                )
                rows.append(
                    self._option(
                        name, key, value, chosen.overrides[-1].value if chosen.overrides else value
                    )
                )
        return rows

    def _option(self, feature: str, key: str, value: Any, default: Any) -> Element:
        def set_to(new: Any) -> None:
            self.choose(self.selection.with_setting(feature, key, new), f"{feature}.{key}")

        def ask() -> None:
            fields = [Field(label.text, as_option(value))]
            self.player.hud.add(self.world.scope, Prompt(f"{feature}.{key}", fields, set_to))

        label, text = Text(self.tr(key.replace("_", " ").capitalize()), "small"), as_option(value)
        if isinstance(value, bool):
            return Row(
                label,
                Button(self.tr("On" if value else "Off"), lambda: set_to(not value), "cell"),
                style="tight",
            )
        shown = Button(text if len(text) < 12 else f"{text[:10]}…", ask, "cell")
        if not isinstance(value, int | float):
            return Row(
                label, shown if text else Button(self.tr("None"), ask, "cell dim"), style="tight"
            )
        step = 60 if default >= 300 else 10 if default >= 50 else 0.1 if 0 < default < 1 else 1
        less = Button("-", lambda: set_to(max(min(0, value), value - step)), "small")
        return Row(
            label, less, shown, Button("+", lambda: set_to(value + step), "small"), style="tight"
        )

    def _title(self, listing: Listing, among: list[Listing]) -> str:
        def short(each: Listing) -> str:
            return each.title or each.id.rpartition("/")[2].replace("_", " ").capitalize()

        return (
            listing.id
            if [*map(short, among)].count(short(listing)) > 1
            else self.tr(short(listing))
        )
