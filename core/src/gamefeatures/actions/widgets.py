"""The action that puts widgets on players' HUDs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.features.action import WorldAction
from gamefeatures.players.actors import Controller
from gamefeatures.players.widget import Widget

if TYPE_CHECKING:
    from gamefeatures.game.world import World


class AddWidgets(WorldAction, kw_only=True):
    """Give each person who plays a copy of some widgets. A dedicated server skips it."""

    widgets: tuple[Widget, ...]
    """The widgets to copy. Each needs a `slot`."""
    side: Side = "client"

    def __post_init__(self) -> None:
        for widget in self.widgets:
            if widget.slot is None:
                raise DataError(f'{type(widget).__name__} needs a `slot`, such as "HUD.Slot.Top".')

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.each(scope, Controller, self._show)

    def _show(self, player: Controller, scope: Scope) -> None:
        from gamefeatures.players.hud import add_declared

        for widget in self.widgets if player.local and not player.bot else ():
            add_declared(player.hud, scope, widget)
