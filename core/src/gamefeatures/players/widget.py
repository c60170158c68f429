"""Widgets: the parts of a HUD."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import Declarable
from gamefeatures.kernel.data.tags import Tag
from gamefeatures.players.elements import Element

if TYPE_CHECKING:
    from gamefeatures.game.world import World
    from gamefeatures.players.actors import Controller


class Widget(Declarable):
    """One part of a HUD. Subclass it as a dataclass, and write `view`.

    A data file may set each class field below.
    """

    player: Controller
    """The player whose HUD it is on. It is set before `begin_play`."""
    world: World
    """That player's world. It is set before `begin_play`."""

    slot: Tag | None = None
    """The slot or the layer that it goes in."""
    priority: int = 0
    """In a slot, a higher priority comes first."""
    closable: bool = True
    """Whether Escape closes it, if it is a menu. If not, Escape pauses the game."""

    _settable_ = ("slot", "priority", "closable")

    def view(self) -> Element:
        """Return what to show now. It must not change the game: it may be called at any rate."""
        return ""

    def tr(self, text: str, plural: str = "", /, *, context: str = "", **values: object) -> str:
        """Return text in the player's language, as `game.tr` does, but inside a tick too."""
        return self.world.game._text(text, plural, context, values, translate=True)

    def begin_play(self, scope: Scope) -> None:
        """Called when it is put on a HUD. What is added under `scope` ends with this widget."""

    def on_input(self, tag: str) -> None:
        """Called with each input tag, in lower case, that is pressed while it is the top menu."""

    def on_back(self) -> None:
        """Called for Escape or a gamepad's B while it is the top menu. By default, it closes."""
        self.player.hud.remove(self)
