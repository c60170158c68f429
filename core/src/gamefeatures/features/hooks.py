"""The questions that the core asks of plugins, through pluggy."""

from __future__ import annotations

from collections.abc import Callable
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from gamefeatures.basics.errors import (
    PLUGIN_ERRORS,
    DataError,
    FeatureError,
    GameFeaturesError,
    describe,
    did_you_mean,
)
from gamefeatures.basics.scope import Scope
from gamefeatures.basics.urls import GameUrl
from gamefeatures.features.feature import Feature, FeatureState
from gamefeatures.world.maps import MapData
from gamefeatures.world.running_game import RunningGame

if TYPE_CHECKING:
    import click

PREFIX = "gamefeatures_"

hookimpl = pluggy.HookimplMarker("gamefeatures")
"""Marks a function in a feature's `hooks` module as the answer to one of the core's hooks."""

_hookspec = pluggy.HookspecMarker("gamefeatures")


class Specs:
    @_hookspec
    def gamefeatures_commands(self) -> list[click.Command] | None:
        """Return the commands named in `provides.commands`. Their `obj` is the engine."""

    @_hookspec
    def gamefeatures_options(self, command: str) -> list[click.Option] | None:
        """Return the options, named in `provides.options`, to add to a command that plays."""

    @_hookspec(firstresult=True)
    def gamefeatures_open_game(
        self, engine: Any, url: str, enable: tuple[str, ...], options: dict[str, Any]
    ) -> object:
        """Open a command's game in its place, if those options' values call for that."""

    @_hookspec
    def gamefeatures_use_options(self, game: RunningGame, options: dict[str, Any]) -> None:
        """Act on those options' values, once the command has opened its game."""

    @_hookspec(firstresult=True)
    def gamefeatures_read_map(self, file: Traversable, root: Traversable | None) -> MapData | None:
        """Read a map whose ending is in `provides.map_extensions`. May run off the game thread.

        `root` is the folder of the feature that holds it, which it must not reach out of. A loose
        map has none.
        """

    @_hookspec(firstresult=True)
    def gamefeatures_fetch_feature(self, url: str) -> Path | None:
        """Fetch a URL whose scheme is in `provides.schemes`, to a local folder or wheel."""

    @_hookspec(firstresult=True)
    def gamefeatures_transport(self, scheme: str) -> object | None:
        """Return the transport for a scheme in `provides.transports`. "" is a URL with none."""

    @_hookspec(firstresult=True)
    def gamefeatures_join(self, engine: Any, url: GameUrl) -> Callable[[], object] | None:
        """Return a function, which any thread may call, that connects and returns a `Remote`."""

    @_hookspec
    def gamefeatures_use_url(self, game: RunningGame) -> None:
        """Act on the options in `provides.url_options`, once a game has opened or travelled."""

    @_hookspec(firstresult=True)
    def gamefeatures_choose_experience(self, url: GameUrl) -> str | None:
        """Name the experience for a game that is opening, over every other source."""

    @_hookspec(firstresult=True)
    def gamefeatures_veto_feature(self, feature: Feature) -> str | None:
        """Return a reason why a feature must not be loaded or activated."""

    @_hookspec
    def gamefeatures_state_changed(self, name: str, old: FeatureState, new: FeatureState) -> None:
        """Observe a feature's change of state."""


class Hooks:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("gamefeatures")
        self._manager.add_hookspecs(Specs)

    def add(self, scope: Scope, plugin: object) -> None:
        """Register a module or object, refusing a misspelt or unmarked hook."""
        known = [name for name in vars(Specs) if name.startswith(PREFIX)]
        for name in dir(plugin):
            options = self._manager.parse_hookimpl_opts(plugin, name)
            hook = (options.get("specname") or name) if options else name
            if options is None and name in known:
                raise DataError(f"`{name}` is never called without @gamefeatures.hookimpl.")
            if options is not None and hook not in known and not options.get("optionalhook"):
                raise DataError(f'There is no hook "{hook}".{did_you_mean(hook, known)}')
        try:
            self._manager.register(plugin, f"{scope.feature.name}@{id(plugin):x}")
        except (pluggy.PluginValidationError, ValueError) as error:
            raise DataError(str(error)) from None
        scope.defer(lambda: self._manager.unregister(plugin))

    def ask(self, question: str, **arguments: object) -> Any:
        return _call(getattr(self._manager.hook, PREFIX + question), arguments)

    def tell(self, news: str, **arguments: object) -> list[GameFeaturesError]:
        """Call every observer, and return their errors. pluggy would stop at the first."""
        errors = []
        answers = getattr(self._manager.hook, PREFIX + news).get_hookimpls()
        observers = {each.plugin_name: each.plugin for each in reversed(answers)}.values()
        for observer in observers:
            others = [each for each in observers if each is not observer]
            try:
                _call(self._manager.subset_hook_caller(PREFIX + news, others), arguments)
            except GameFeaturesError as error:
                errors.append(error)
        return errors


def _call(hook: pluggy.HookCaller, arguments: dict[str, object]) -> Any:
    try:
        return hook(**arguments)
    except GameFeaturesError:
        raise
    except PLUGIN_ERRORS as error:
        raise FeatureError(
            f"The hook {hook.name} of {_culprit(hook, error)} raised {describe(error)}"
        ) from error


def _culprit(hook: pluggy.HookCaller, error: BaseException) -> str:
    owners = {
        getattr(each.function, "__code__", None): each.plugin_name.partition("@")[0]
        for each in hook.get_hookimpls()
    }
    name, frame = "a plugin", error.__traceback__
    while frame is not None:
        name, frame = owners.get(frame.tb_frame.f_code, name), frame.tb_next
    return name
