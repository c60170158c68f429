"""Widgets: the parts of a HUD."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import Declarable
from gamefeatures.kernel.data.tags import Tag
from gamefeatures.players.elements import Column, Element

if TYPE_CHECKING:
    from gamefeatures.game.world import World
    from gamefeatures.players.actors import Controller


class Widget(Declarable):
    """Subclass it as a dataclass and write `view`. A data file may set each class field below."""

    player: Controller
    world: World

    slot: Tag | None = None
    """The slot or the layer that it goes in."""
    priority: int = 0
    """In a slot, a higher priority comes first."""

    _settable_ = ("slot", "priority")

    def view(self) -> Element:
        """Return what to show now. It must not change the game: it may be called at any rate."""
        return ""

    def begin_play(self, scope: Scope) -> None:
        """Start, for instance to listen. What is added under `scope` ends with this widget."""

    def on_input(self, tag: str) -> None:
        """Hear an input tag, in lower case, pressed while this widget is the top of a menu."""


@dataclass
class Slot(Widget):
    """A widget that opens a new slot where it stands, and shows the widgets of that slot."""

    tag: Tag
    children: bool = False
    """Whether it also takes widgets that are addressed to its child tags."""

    def view(self) -> Element:
        return self.player.hud.view(self.tag) if self.player.hud._opens(self) else Column()
