"""One player's HUD: slots that stack widgets, and layers of which only the top takes input."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar, cast

from gamefeatures.kernel.base.errors import (
    PLUGIN_ERRORS,
    GameFeaturesError,
    NotFoundError,
    did_you_mean,
)
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import check_tag, is_under, tag_key
from gamefeatures.players.elements import Button, Column, Element, as_text, buttons
from gamefeatures.players.hud_slots import LAYERS, SLOTS
from gamefeatures.players.widget import Slot, Widget

if TYPE_CHECKING:
    from gamefeatures.players.actors import Controller

T = TypeVar("T")
W = TypeVar("W", bound=Widget)


_SLOT_KEYS = frozenset(map(tag_key, SLOTS))
_LAYER_KEYS = tuple(map(tag_key, LAYERS))


@dataclass(eq=False)
class _Placed:
    """A widget on a HUD."""

    widget: Widget
    slot: str
    priority: int
    serial: int
    scope: Scope
    buttons: tuple[Button, ...] = ()
    viewed: int = 0


class Hud:
    """What one player is shown. The order in which widgets and slots arrive never matters."""

    def __init__(self, player: Controller) -> None:
        self._player = player
        self._placed: dict[int, _Placed] = {}
        self._serials = itertools.count()
        self._stacks: dict[str, list[_Placed]] = {}
        self._opened: dict[str, Slot] | None = None
        self._ranks: object = None
        """The feature order that `_stacks` and `_opened` were worked out for."""

    def add(
        self, scope: Scope, widget: W, slot: str | None = None, *, priority: int | None = None
    ) -> W:
        """Put a widget in a slot, or on top of a layer, until `scope` or the player ends."""
        name = type(widget).__name__
        if not isinstance(widget, Widget) or id(widget) in self._placed:
            raise GameFeaturesError(f"Expected a Widget that is not on the HUD, got {widget!r}.")
        if (slot := slot or widget.slot) is None:
            raise GameFeaturesError(f'{name} needs a `slot`, such as "{SLOTS[0]}".')
        key, what = tag_key(slot), f"{name} in {check_tag(slot)}"
        life = scope.child(until=self._player.scope)
        life.presenter = self._player.world.kernel.chance.apart(scope.feature.name, "widgets")
        life.record("widget", what, lambda: self._take_off(widget))
        self._ranks = None
        widget.player, widget.world = self._player, self._player.world
        priority = widget.priority if priority is None else priority
        placed = self._placed[id(widget)] = _Placed(
            widget, key, priority, next(self._serials), life
        )
        self._guard(placed, "begin_play", lambda: widget.begin_play(life))
        return widget

    def remove(self, widget: Widget) -> None:
        """Take a widget off ahead of its scope, as a menu does to close itself."""
        if placed := self._placed.get(id(widget)):
            self._player.world.kernel.faults.close(placed.scope, self._player)

    def widgets(self, slot: str) -> list[Widget]:
        """Return a slot's widgets by priority, then feature order; or a layer's, bottom first."""
        return [placed.widget for placed in self._in(tag_key(slot))]

    def view(self, slot: str) -> Column:
        """Return what a slot shows. A layer shows only its top widget."""
        key = tag_key(slot)
        shown = self._in(key)[-1:] if key in _LAYER_KEYS else self._in(key)
        return Column(*filter(None, map(self._view, shown)))

    def text(self, slot: str) -> str:
        """Return what a slot shows, as text with a line for each widget."""
        return as_text(self.view(slot))

    @property
    def focus(self) -> Widget | None:
        """The widget that takes input instead of the game: the top of the highest open menu."""
        top = self._top(_LAYER_KEYS[1:]) if self._placed else None
        return top.widget if top else None

    def click(self, button: Button | str) -> None:
        """Press a button that takes input: one from a view, or the one with this label."""
        label = button if isinstance(button, str) else button.label
        maker = self._maker(button)
        menu = self._top(_LAYER_KEYS[1:])
        shown = [menu] if menu else self._game_widgets()
        found = {
            each.label: each
            for placed in reversed(shown)
            for each in buttons(self._view(placed) or "")
        }
        if label not in found:
            raise NotFoundError(f'No button "{label}" takes input.{did_you_mean(label, found)}')
        pressed = found[label] if isinstance(button, str) else button
        if maker := maker or self._maker(found[label]):
            self._guard(maker, "button", pressed.on_click, f" {label!r}")

    def _maker(self, button: Button | str) -> _Placed | None:
        """Return the widget that made a button, not one that shows it in a slot and ends later."""
        holders = [p for p in self._placed.values() if any(each is button for each in p.buttons)]
        return min(holders, key=lambda placed: placed.viewed, default=None)

    def _send(self, tags: list[str]) -> None:
        for tag in tags:
            if top := self._top(_LAYER_KEYS[1:]):
                self._guard(top, "on_input", lambda: top.widget.on_input(tag))  # noqa: B023

    def _top(self, layers: tuple[str, ...]) -> _Placed | None:
        stacked = [placed for placed in self._placed.values() if placed.slot in layers]
        return max(stacked, key=lambda each: (layers.index(each.slot), each.serial), default=None)

    def _game_widgets(self) -> list[_Placed]:
        slots = [*map(tag_key, SLOTS), *self._open_slots()]
        inner = [placed for slot in slots for placed in self._in(slot)]
        return self._in(_LAYER_KEYS[0])[-1:] + [p for p in inner if not isinstance(p.widget, Slot)]

    def _take_off(self, widget: Widget) -> None:
        del self._placed[id(widget)]
        self._stacks, self._opened = {}, None

    def _forget_old_layout(self) -> None:
        if self._ranks is not self._player.world.kernel.ranks:
            self._stacks, self._opened, self._ranks = {}, None, self._player.world.kernel.ranks

    def _in(self, slot: str) -> list[_Placed]:
        self._forget_old_layout()
        if slot not in self._stacks:
            self._stacks[slot] = self._gather(slot)
        return self._stacks[slot]

    def _gather(self, slot: str) -> list[_Placed]:
        if slot in _LAYER_KEYS:
            return [placed for placed in self._placed.values() if placed.slot == slot]
        opener = None if slot in _SLOT_KEYS else self._open_slots().get(slot)
        if opener is None and slot not in _SLOT_KEYS:
            return []
        return self._stacked([p for p in self._placed.values() if _takes(slot, opener, p)])

    def _stacked(self, widgets: list[_Placed]) -> list[_Placed]:
        def order(placed: _Placed) -> tuple[int, int, int]:
            rank = self._player.world.kernel.rank(placed.scope.feature.name)
            return -placed.priority, rank, placed.serial

        return sorted(widgets, key=order)

    def _open_slots(self) -> dict[str, Slot]:
        """Return the Slot widgets that can be seen, by tag. A tag is opened only once."""
        self._forget_old_layout()
        if self._opened is not None:
            return self._opened
        opened = self._opened = {}
        closed = self._stacked([p for p in self._placed.values() if isinstance(p.widget, Slot)])
        while visible := [
            placed
            for placed in closed
            if placed.slot in _SLOT_KEYS
            or placed.slot in _LAYER_KEYS
            or any(_takes(key, opener, placed) for key, opener in opened.items())
        ]:
            for placed in visible:
                closed.remove(placed)
                if isinstance(slot := placed.widget, Slot):
                    key = tag_key(slot.tag)
                    if key not in _SLOT_KEYS and key not in _LAYER_KEYS:
                        opened.setdefault(key, slot)
        return opened

    def _opens(self, slot: Slot) -> bool:
        return self._open_slots().get(tag_key(slot.tag)) is slot

    def _view(self, placed: _Placed) -> Element | None:
        def checked_view() -> Element:
            view = placed.widget.view()
            if type(placed.widget).view is Slot.view:
                return view  # It holds only views that have been checked.
            as_text(view)
            placed.buttons, placed.viewed = tuple(buttons(view)), next(self._serials)
            return view

        return self._guard(placed, "view", checked_view)

    def _guard(
        self, placed: _Placed, hook: str, call: Callable[[], T], which: str = ""
    ) -> T | None:
        world = self._player.world
        run = world.kernel.chance.apart(placed.scope.feature.name, hook)
        try:
            return cast(T, run(call))
        except PLUGIN_ERRORS as error:
            doing = f"{type(placed.widget).__name__}.{hook}{which}"
            world.kernel.faults.report(error, placed.scope, doing, self._player)
            world.kernel.faults.close(placed.scope, self._player)
        world.kernel.activity.finish_up()
        return None


def _takes(slot: str, opener: Slot | None, placed: _Placed) -> bool:
    if placed.widget is opener:
        return False
    return placed.slot == slot or bool(opener and opener.children and is_under(placed.slot, slot))
