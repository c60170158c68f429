"""One player's HUD: adding widgets, viewing them, and giving them input."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from gamefeatures.kernel.base.errors import (
    PLUGIN_ERRORS,
    GameFeaturesError,
    NotFoundError,
    did_you_mean,
)
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import copier
from gamefeatures.kernel.data.tags import check_tag, tag_key
from gamefeatures.kernel.world.actor import extension
from gamefeatures.players.elements import (
    Button,
    Column,
    Control,
    Element,
    Slider,
    TextField,
    as_text,
    controls,
)
from gamefeatures.players.hud_layout import HudLayout, PlacedWidget, Slot
from gamefeatures.players.hud_slots import SLOTS
from gamefeatures.players.widget import Widget

if TYPE_CHECKING:
    from gamefeatures.players.actors import Controller

T = TypeVar("T")
C = TypeVar("C", bound=Control)
W = TypeVar("W", bound=Widget)


class Hud:
    """What one player is shown. The order in which widgets and slots arrive never matters."""

    def __init__(self, player: Controller) -> None:
        """:meta private:"""
        self._player = player
        self._layout = extension(player, HudLayout)
        self._serials = itertools.count()
        self._dismissed: list[tuple[Scope, Widget]] = []
        self._leaving: PlacedWidget | None = None

    def add(
        self, scope: Scope, widget: W, slot: str | None = None, *, priority: int | None = None
    ) -> W:
        """Put a widget in a slot, or on top of a layer, until `scope` or the player ends."""
        name = type(widget).__name__
        if not isinstance(widget, Widget) or id(widget) in self._layout.placed:
            raise GameFeaturesError(f"Expected a Widget that is not on the HUD, got {widget!r}.")
        if (slot := slot or widget.slot) is None:
            raise GameFeaturesError(f'{name} needs a `slot`, such as "{SLOTS[0]}".')
        key, what = tag_key(slot), f"{name} in {check_tag(slot)}"
        life = scope.child(until=self._player.scope)
        life.presenter = self._player.world.kernel.chance.apart(scope.feature.name, "widgets")
        life.record("widget", what, lambda: self._layout.take_off(widget))
        widget.player, widget.world = self._player, self._player.world
        priority = widget.priority if priority is None else priority
        placed = PlacedWidget(widget, key, priority, next(self._serials), life)
        self._layout.put(placed)
        self._guard(placed, "begin_play", lambda: widget.begin_play(life))
        return widget

    def remove(self, widget: Widget) -> None:
        """Take a widget off ahead of its scope, as a menu does to close itself."""
        if placed := self._layout.placed.get(id(widget)):
            self._player.world.kernel.faults.close(placed.scope, self._player)

    def widgets(self, slot: str) -> list[Widget]:
        """Return a slot's widgets by priority, then feature order; or a layer's, bottom first."""
        return [placed.widget for placed in self._layout.stack(tag_key(slot))]

    def view(self, slot: str) -> Column:
        """Return what a slot shows. A layer shows only its top widget."""
        shown = self._layout.shown_in(tag_key(slot))
        return Column(*filter(None, map(self._view, shown)))

    def text(self, slot: str) -> str:
        """Return what a slot shows, as text with a line for each widget."""
        return as_text(self.view(slot))

    @property
    def focus(self) -> Widget | None:
        """The widget that takes input instead of the game: the top of the highest open menu."""
        top = self._layout.top_menu() if self._layout.placed else None
        return top.widget if top else None

    def click(self, button: Button | TextField | str) -> None:
        """Press a button that takes input: one from a view, or the one with this label.

        On a text field that has an `on_enter`, it is Enter.
        """
        kinds: tuple[type[Button | TextField], ...] = Button, TextField
        pressed, source = self._find(button, kinds, "button")
        call = pressed.on_click if isinstance(pressed, Button) else pressed.on_enter
        if source and call:
            self._guard(source, "button", call, f" {pressed.label!r}")

    def enter(self, control: Slider | TextField | str, value: float | str) -> None:
        """Give a number to a slider, or text to a text field. Each is found as by `click`."""
        if isinstance(value, str):
            field, source = self._find(control, (TextField,), "text field")
            label, call = field.label, partial(field.on_change, value)
        else:
            slider, source = self._find(control, (Slider,), "slider")
            label, call = slider.label, partial(slider.on_change, slider.nearest(value))
        if source:
            self._guard(source, "on_change", call, f" {label!r}")

    def back(self) -> bool:
        """Do what Escape does: call `on_back` of the top menu. Return False if none is closable."""
        if (top := self._layout.top_menu()) is None or not top.widget.closable:
            return False
        given = self._player._input_
        # The same key may have pressed a tag. The pawn never hears it. A menu that listens does so
        # first, and in the next tick, where a replay can repeat it.
        listens = type(top.widget).on_input is not Widget.on_input
        if listens and given.peek().pressed and self._leaving is not top:
            self._leaving = top
        else:
            given.divert()
            self._go_back(top)
        return True

    @property
    def can_reopen(self) -> bool:
        """Whether `back` has closed a menu from `AddWidgets`, which only `reopen` brings back."""
        return any(not scope.closed for scope, _ in self._dismissed)

    def reopen(self) -> None:
        """Open a new copy of each menu from `AddWidgets` that `back` has closed."""
        dismissed, self._dismissed = self._dismissed, []
        for scope, prototype in reversed(dismissed):
            if not scope.closed:
                add_declared(self, scope, prototype)

    def _go_back(self, top: PlacedWidget) -> None:
        self._leaving = None
        self._guard(top, "on_back", top.widget.on_back)
        if top.declared and type(top.widget).on_back is Widget.on_back:
            self._dismissed.append(top.declared)

    def _menu_name(self) -> str:
        return "" if (menu := self.focus) is None else type(menu).__name__

    def _hear(self, tags: list[str]) -> None:
        """Give each pressed tag to the menu that is on top by then."""
        for tag in tags:
            if top := self._layout.top_menu():
                self._guard(top, "on_input", partial(top.widget.on_input, tag))
        leaving, self._leaving = self._leaving, None
        if leaving and leaving is self._layout.top_menu():
            self._go_back(leaving)

    def _follow(self, before: str, now: str) -> None:
        """Close the top menu if fed input shows that Escape or a click closed it elsewhere."""
        names = {"", *(type(each.widget).__name__ for each in self._layout.placed.values())}
        if (menu := self.focus) is not None and self._menu_name() == before and now in names:
            self.remove(menu)

    def _find(
        self, wanted: Control | str, kinds: tuple[type[C], ...], noun: str
    ) -> tuple[C, PlacedWidget | None]:
        """Return a control that takes input now, and the widget that answers for it."""
        label = wanted if isinstance(wanted, str) else wanted.label
        source = self._source_of(wanted)
        menu = self._layout.top_menu()
        shown = [menu] if menu else self._layout.game_widgets()
        every = [each for placed in reversed(shown) for each in controls(self._view(placed) or "")]
        found = {e.label: e for kind in reversed(kinds) for e in every if isinstance(e, kind)}
        if label not in found:
            raise NotFoundError(f'No {noun} "{label}" takes input.{did_you_mean(label, found)}')
        control = wanted if isinstance(wanted, kinds) else found[label]
        return control, source or self._source_of(found[label])

    def _source_of(self, control: Control | str) -> PlacedWidget | None:
        """Return the widget that made a control, and not an outer one whose view contains it."""
        every = self._layout.placed.values()
        holders = [p for p in every if any(each is control for each in p.controls)]
        return min(holders, key=lambda placed: placed.viewed, default=None)

    def _view(self, placed: PlacedWidget) -> Element | None:
        def checked_view() -> Element:
            view = placed.widget.view()
            if type(placed.widget).view is Slot.view:
                return view  # It holds only views that have been checked.
            placed.controls, placed.viewed = controls(view), next(self._serials)
            return view

        return self._guard(placed, "view", checked_view)

    def _guard(
        self, placed: PlacedWidget, hook: str, call: Callable[[], T], which: str = ""
    ) -> T | None:
        world = self._player.world
        run = world.kernel.chance.apart(placed.scope.feature.name, hook)
        try:
            return cast(T, run(placed.scope.timed(call)))
        except PLUGIN_ERRORS as error:
            doing = f"{type(placed.widget).__name__}.{hook}{which}"
            world.kernel.faults.report(error, placed.scope, doing, self._player)
            world.kernel.faults.close(placed.scope, self._player)
        world.kernel.activity.finish_up()
        return None


def add_declared(hud: Hud, scope: Scope, prototype: Widget) -> None:
    """Add a copy of a widget that a data file declares."""
    if placed := hud._layout.placed.get(id(hud.add(scope, copier(prototype)()))):
        placed.declared = scope, prototype
