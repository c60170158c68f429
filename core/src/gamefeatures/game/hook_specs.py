"""The questions that games and commands ask of plugins."""

from __future__ import annotations

from collections.abc import Callable
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING, Any

from gamefeatures.kernel.features.hooks import FeatureHooks, hookspec
from gamefeatures.maps.map_data import MapData
from gamefeatures.maps.urls import GameUrl

if TYPE_CHECKING:
    from pathlib import Path

    import click

    from gamefeatures.experiences.needs import Needed
    from gamefeatures.game.engine import Engine
    from gamefeatures.game.game import Game
    from gamefeatures.kernel.discovery.feature import Feature
    from gamefeatures.kernel.discovery.sources import ModPlaces, Source
    from gamefeatures.kernel.state.records import StateData
    from gamefeatures.memory.versions import StateChange


class GameHooks(FeatureHooks):
    """Every hook that a feature or a host may implement."""

    @hookspec
    def gamefeatures_commands(self) -> list[click.Command] | None:
        """Return the commands named in `provides.commands`. Their `obj` is the engine."""

    @hookspec
    def gamefeatures_options(self, command: str) -> list[click.Option] | None:
        """Return the options, named in `provides.options`, to add to a command that plays."""

    @hookspec(firstresult=True)
    def gamefeatures_open_game(
        self,
        engine: Engine,
        url: str,
        enable: tuple[str, ...],
        disable: tuple[str, ...],
        options: dict[str, Any],
    ) -> object:
        """Open a command's game in its place, if those options' values call for that."""

    @hookspec
    def gamefeatures_use_options(self, game: Game, options: dict[str, Any]) -> None:
        """Act on those options' values, once the command has opened its game."""

    @hookspec
    def gamefeatures_use_host(self, game: Game, host: Any, options: dict[str, Any]) -> None:
        """Add to the menus and keys of a `commands.Host`, for each game that it begins to show."""

    @hookspec
    def gamefeatures_finish_game(self, game: Game, options: dict[str, Any]) -> None:
        """Act on a command's game once it has been played, just before it closes."""

    @hookspec(firstresult=True)
    def gamefeatures_translate(
        self, game: Game, text: str, context: str, n: float | None
    ) -> str | None:
        """Return `tr`'s text in the player's language. `n` is None unless it has a plural."""

    @hookspec
    def gamefeatures_check_files(self, feature: Feature) -> list[str] | None:
        """Return what is wrong in a feature's files. It needs `command_hooks = ["check"]`."""

    @hookspec
    def gamefeatures_find_mods(self, places: ModPlaces) -> list[Source] | None:
        """Return the player's mods, each with its `mod`. It needs `provides.mod_files`."""

    @hookspec(firstresult=True)
    def gamefeatures_update_state(
        self, data: StateData, changes: list[StateChange]
    ) -> StateData | None:
        """Return a copy of some saved state with these features' renames and migrations applied."""

    @hookspec(firstresult=True)
    def gamefeatures_read_map(self, file: Traversable, root: Traversable | None) -> MapData | None:
        """Read a map whose ending is in `provides.map_extensions`. May run off the game thread.

        `root` is the folder of the feature that holds it, which it must not reach out of. A loose
        map has none.
        """

    @hookspec(firstresult=True)
    def gamefeatures_transport(self, scheme: str) -> object | None:
        """Return the transport for a scheme in `provides.transports`. "" is a URL with none."""

    @hookspec(firstresult=True)
    def gamefeatures_join(self, engine: Engine, url: GameUrl) -> Callable[[], object] | None:
        """Return a function, which any thread may call, that connects and returns a `Remote`."""

    @hookspec(firstresult=True)
    def gamefeatures_read_needs(self, file: Path) -> list[Needed] | None:
        """Return the features that a file needs, or None for another reader's file.

        It needs `command_hooks = ["sync"]`.
        """

    @hookspec
    def gamefeatures_use_url(self, game: Game) -> None:
        """Act on the options in `provides.url_options`, once a game has opened or travelled."""

    @hookspec(firstresult=True)
    def gamefeatures_choose_experience(self, url: GameUrl) -> str | None:
        """Name the experience for a game that is opening, over every other source."""
