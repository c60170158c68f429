"""What a program with menus, such as `play`, offers to features that bring screens."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Protocol, TypeVar

from gamefeatures.cli.launch import Launch
from gamefeatures.game.game import Game
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.players.elements import Element
from gamefeatures.players.widget import Widget

Plain = TypeVar("Plain", bool, int, float, str)


class Host(Protocol):
    """The program that shows a game to a person. Nothing that is added to it is part of a game.

    Its screens have names, such as "title", and are made of named parts, such as "title/quit".
    What is added under a name that is taken replaces it, until the scope closes.
    A widget reaches it as `self.world.get(Host)`, which is None where there is no window.
    """

    @property
    def command(self) -> Launch:
        """The options with which the program was started."""

    @property
    def at_title(self) -> bool:
        """Whether it is at the title screen, where the open game holds only menus."""

    @property
    def game_name(self) -> str:
        """Which game is shown, as a name that suits a folder. Empty for none."""

    @property
    def features(self) -> Collection[str]:
        """The features of the game that is shown. At the title, those that it would start with."""

    @property
    def hosting(self) -> Mapping[str, str]:
        """While the player picks a game to host, the URL options to open it with. Else empty.

        A screen that replaces "new_game" or "load" must add them to the game that it opens.
        """

    def add_part(
        self, scope: Scope, name: str, view: Callable[..., Element], order: int | None = None
    ) -> None:
        """Show what `view` returns as the part "screen/part". A lower `order` comes first.

        A new part's order is 70 by default. To replace a part, give its name and no `order`.
        """

    def add_screen(self, scope: Scope, name: str, make: Callable[[], Widget]) -> None:
        """Add or replace a screen until `scope` closes. `make` returns its widget when it opens."""

    def parts(self, screen: str, *about: object) -> dict[str, Element]:
        """Return what a screen's parts show now, in order. Each view is called with `about`."""

    def show(self, screen: str | Widget) -> None:
        """Open a screen, by name or as a widget. An offline game pauses. Escape closes it."""

    def on_key(self, scope: Scope, key: str, call: Callable[[], object]) -> None:
        """Call `call` when a key such as "f5" goes down, even in a menu, until `scope` closes.

        A key that the window itself uses is not passed on.
        """

    def on_drop(self, scope: Scope, call: Callable[[Path], object]) -> None:
        """Call `call` with each file or folder that is dropped on the window."""

    def refresh(self) -> None:
        """Update the menus after features were installed, updated or removed."""

    def tell(self, text: str, *, good: bool = True) -> None:
        """Show a message for some seconds, whatever comes next. If not `good`, it is a warning."""

    def recall(self, option: str, default: Plain) -> Plain:
        """Return one of the player's own options, or `default` if it was never set."""

    def remember(self, option: str, value: bool | float | str) -> None:
        """Set one of the player's own options. It is kept in `options.toml` for later runs."""

    def thumbnail(self) -> Callable[[], bytes]:
        """Draw the world without the HUD or menus, for a small picture.

        Return a function that any thread may call to get the PNG's bytes, which may be empty.
        """

    def switch_to(self, game: Game) -> None:
        """Show another open game, and close this one after `gamefeatures_finish_game`.

        If that fails, the other game is closed and the error is raised.
        """
