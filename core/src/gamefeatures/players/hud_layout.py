"""Where a player's widgets stand: slots that stack them, and layers of which the top one counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import Tag, is_under, tag_key
from gamefeatures.kernel.world.actor import Actor, extension
from gamefeatures.players.elements import Column, Control, Element
from gamefeatures.players.hud_slots import LAYERS, SLOTS
from gamefeatures.players.widget import Widget

_SLOT_KEYS = frozenset(map(tag_key, SLOTS))
_LAYER_KEYS = tuple(map(tag_key, LAYERS))


@dataclass(eq=False)
class PlacedWidget:
    """A widget on a HUD."""

    widget: Widget
    slot: str
    priority: int
    serial: int
    scope: Scope
    controls: Sequence[Control] = ()
    """Those of its latest view."""
    viewed: int = 0
    """When that view was finished. A widget in a Slot finishes before one that shows it."""
    declared: tuple[Scope, Widget] | None = None
    """The scope and the prototype with which `AddWidgets` added it."""


@dataclass
class Slot(Widget):
    """A widget that opens a new slot where it stands, and shows the widgets of that slot."""

    tag: Tag
    """The name of the new slot, such as "HUD.Slot.Meters"."""
    children: bool = False
    """Whether it also takes widgets that are addressed to its child tags."""

    def view(self) -> Element:
        is_open = extension(self.player, HudLayout).opens(self)
        return self.player.hud.view(self.tag) if is_open else Column()


class HudLayout:
    """The widgets of one player's HUD, and the order in which each slot and layer holds them."""

    def __init__(self, player: Actor) -> None:
        self.placed: dict[int, PlacedWidget] = {}
        """By the `id()` of the widget."""
        self._player = player
        self._stacks: dict[str, list[PlacedWidget]] = {}
        self._opened: dict[str, Slot] | None = None
        self._ranks: object = None
        """The feature order that `_stacks` and `_opened` were worked out for."""

    def put(self, placed: PlacedWidget) -> None:
        self.placed[id(placed.widget)] = placed
        self._stacks, self._opened = {}, None

    def shown_in(self, slot: str) -> list[PlacedWidget]:
        return self.stack(slot)[-1:] if slot in _LAYER_KEYS else self.stack(slot)

    def top_menu(self) -> PlacedWidget | None:
        menus = (each for each in self.placed.values() if each.slot in _LAYER_KEYS[1:])
        return max(
            menus, key=lambda each: (_LAYER_KEYS.index(each.slot), each.serial), default=None
        )

    def game_widgets(self) -> list[PlacedWidget]:
        slots = [*map(tag_key, SLOTS), *self._open_slots()]
        inner = [placed for slot in slots for placed in self.stack(slot)]
        return self.stack(_LAYER_KEYS[0])[-1:] + [
            p for p in inner if not isinstance(p.widget, Slot)
        ]

    def take_off(self, widget: Widget) -> None:
        del self.placed[id(widget)]
        self._stacks, self._opened = {}, None

    def _forget_old_layout(self) -> None:
        if self._ranks is not self._player.world.kernel.ranks:
            self._stacks, self._opened, self._ranks = {}, None, self._player.world.kernel.ranks

    def stack(self, slot: str) -> list[PlacedWidget]:
        self._forget_old_layout()
        if slot not in self._stacks:
            self._stacks[slot] = self._gather(slot)
        return self._stacks[slot]

    def _gather(self, slot: str) -> list[PlacedWidget]:
        if slot in _LAYER_KEYS:
            return [placed for placed in self.placed.values() if placed.slot == slot]
        opener = None if slot in _SLOT_KEYS else self._open_slots().get(slot)
        if opener is None and slot not in _SLOT_KEYS:
            return []
        return self._stacked([p for p in self.placed.values() if _takes(slot, opener, p)])

    def _stacked(self, widgets: list[PlacedWidget]) -> list[PlacedWidget]:
        def order(placed: PlacedWidget) -> tuple[int, int, int]:
            rank = self._player.world.kernel.rank(placed.scope.feature.name)
            return -placed.priority, rank, placed.serial

        return sorted(widgets, key=order)

    def _open_slots(self) -> dict[str, Slot]:
        """Return the Slot widgets that can be seen, by tag. A tag is opened only once."""
        self._forget_old_layout()
        if self._opened is not None:
            return self._opened
        opened = self._opened = {}
        closed = self._stacked([p for p in self.placed.values() if isinstance(p.widget, Slot)])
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

    def opens(self, slot: Slot) -> bool:
        return self._open_slots().get(tag_key(slot.tag)) is slot


def _takes(slot: str, opener: Slot | None, placed: PlacedWidget) -> bool:
    if placed.widget is opener:
        return False
    return placed.slot == slot or bool(opener and opener.children and is_under(placed.slot, slot))
