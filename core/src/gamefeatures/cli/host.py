"""What a program with menus, such as `play`, offers to features that bring screens."""

from collections.abc import Callable
from typing import Protocol

from gamefeatures.cli.launch import Launch
from gamefeatures.game.game import Game
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.players.elements import Element
from gamefeatures.players.widget import Widget


class Host(Protocol):
    """The program that shows a game to a person. Nothing that is added to it is part of a game."""

    @property
    def command(self) -> Launch:
        """What its command line asked for."""

    @property
    def at_title(self) -> bool:
        """Whether the game that it shows is only its title menu."""

    def add_to_menu(self, scope: Scope, view: Callable[[], Element]) -> None:
        """Show what `view` returns among the buttons of the title menu or the pause menu."""

    def on_key(self, scope: Scope, key: str, call: Callable[[], object]) -> None:
        """Call when a key such as "f5" goes down, also in a menu."""

    def show(self, widget: Widget) -> None:
        """Open a screen over the menus. It pauses the game, and Escape closes it."""

    def tell(self, text: str, *, good: bool = True) -> None:
        """Show a message for some seconds, whatever game or menu comes next."""

    def thumbnail(self) -> Callable[[], bytes]:
        """Draw the world alone. Return what any thread may call for a small PNG, or for b""."""

    def switch_to(self, game: Game) -> None:
        """Go on with another open game, and close this one; or close the other, and raise."""
