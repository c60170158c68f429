"""The questions that the core asks of plugins, through pluggy."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pluggy

from gamefeatures.kernel.base.errors import (
    PLUGIN_ERRORS,
    DataError,
    FeatureError,
    GameFeaturesError,
    describe,
    did_you_mean,
)
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.discovery.feature import Feature, FeatureState

PREFIX = "gamefeatures_"

hookimpl = pluggy.HookimplMarker("gamefeatures")
"""Marks a function in a feature's `hooks` module as the answer to one of the core's hooks."""

hookspec = pluggy.HookspecMarker("gamefeatures")


class FeatureHooks:
    """The hooks that the kernel itself calls."""

    @hookspec(firstresult=True)
    def gamefeatures_fetch_feature(self, url: str) -> Path | None:
        """Fetch a URL whose scheme is in `provides.schemes`, to a local folder or wheel."""

    @hookspec(firstresult=True)
    def gamefeatures_veto_feature(self, feature: Feature) -> str | None:
        """Return a reason why a feature must not be loaded or activated."""

    @hookspec
    def gamefeatures_state_changed(self, name: str, old: FeatureState, new: FeatureState) -> None:
        """Observe a feature's change of state."""


class Hooks:
    """An engine's hook implementations. Each is called by itself, so an error names its feature."""

    def __init__(self, specs: type[FeatureHooks]) -> None:
        self._manager = pluggy.PluginManager("gamefeatures")
        self._manager.add_hookspecs(specs)
        self._known = [name for name in dir(specs) if name.startswith(PREFIX)]

    def add(self, scope: Scope, plugin: object) -> None:
        """Register a module or object, refusing a misspelt or unmarked hook."""
        known = self._known
        for name in dir(plugin):
            options = self._manager.parse_hookimpl_opts(plugin, name)
            hook = (options.get("specname") or name) if options else name
            if options is None and name in known:
                raise DataError(f"`{name}` is never called without @gamefeatures.hookimpl.")
            if options is not None and hook not in known and not options.get("optionalhook"):
                raise DataError(f'There is no hook "{hook}".{did_you_mean(hook, known)}')
            if options and (options.get("wrapper") or options.get("hookwrapper")):
                raise DataError(f"`{name}` cannot be a wrapper. Use `tryfirst` or `trylast`.")
        try:
            self._manager.register(plugin, f"{scope.feature.name}@{id(plugin):x}")
        except (pluggy.PluginValidationError, ValueError) as error:
            raise DataError(str(error)) from None
        scope.defer(lambda: self._manager.unregister(plugin))

    def call(self, question: str, **arguments: object) -> Any:
        """Return the first answer that is not None, or for some hooks a list of them all."""
        hook = getattr(self._manager.hook, PREFIX + question)
        answers = (_call(hook, each, arguments) for each in reversed(hook.get_hookimpls()))
        given: Iterator[object] = (each for each in answers if each is not None)
        return next(given, None) if hook.spec.opts["firstresult"] else list(given)

    def has_observers(self, news: str) -> bool:
        return bool(getattr(self._manager.hook, PREFIX + news).get_hookimpls())

    def notify_all(self, news: str, **arguments: object) -> list[GameFeaturesError]:
        """Call every observer, even after one has raised, and return their errors."""
        hook, errors = getattr(self._manager.hook, PREFIX + news), []
        for each in reversed(hook.get_hookimpls()):
            try:
                _call(hook, each, arguments)
            except GameFeaturesError as error:
                errors.append(error)
        return errors


def _call(hook: pluggy.HookCaller, answer: pluggy.HookImpl, arguments: dict[str, object]) -> object:
    try:
        return answer.function(*(arguments[name] for name in answer.argnames))
    except GameFeaturesError:
        raise
    except PLUGIN_ERRORS as error:
        feature = answer.plugin_name.partition("@")[0]
        raise FeatureError(f"The hook {hook.name} of {feature} raised {describe(error)}") from error
