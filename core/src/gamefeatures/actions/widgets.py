"""The action that puts widgets on players' HUDs."""

from gamefeatures.basics.errors import DataError
from gamefeatures.basics.prototypes import copier
from gamefeatures.basics.scope import Scope
from gamefeatures.features.action import Side, WorldAction
from gamefeatures.hud.widget import Widget
from gamefeatures.players.actors import Controller
from gamefeatures.world.world import World


class AddWidgets(WorldAction, kw_only=True):
    """Give each person who plays a copy of some widgets. A dedicated server skips it."""

    widgets: tuple[Widget, ...]
    side: Side = "client"

    def __post_init__(self) -> None:
        for widget in self.widgets:
            if widget.slot is None:
                raise DataError(f'{type(widget).__name__} needs a `slot`, such as "HUD.Slot.Top".')

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.each(scope, Controller, self._show)

    def _show(self, player: Controller, scope: Scope) -> None:
        for widget in self.widgets if player.local and not player.bot else ():
            player.hud.add(scope, copier(widget)())
