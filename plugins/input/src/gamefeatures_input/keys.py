"""One player's keys, and what they do to that player's input tags."""

import math
from dataclasses import dataclass
from typing import cast

from gamefeatures import Component, Controller, DataChanged, DataError, Scope
from gamefeatures_input.contexts import ButtonBinding, MappingContext
from gamefeatures_input.keymap import Keymap
from gamefeatures_input.layout import KeyboardLayout
from gamefeatures_input.modifiers import Value
from gamefeatures_input.names import normal_key
from gamefeatures_input.own_keys import OwnKeys, Rebindable, rebindables
from gamefeatures_input.routes import Layer, Notices, Route, is_down, visible_keys
from gamefeatures_input.triggers import Signal

_US = KeyboardLayout()
_NO_CHOICE = OwnKeys()


@dataclass
class Keys(Component):
    """A person's keys, as `player[Keys]` on the Controller. A window feeds it plain key names."""

    on_clients = "owner"

    def initialize(self) -> None:
        self._player = cast(Controller, self.actor)
        self._values: dict[str, Value] = {}
        self._layers: dict[str, Layer] = {}
        self._is_outdated = False
        self._routes: list[Route] = []
        self._axes: dict[str, Value] = {}
        self._pawn_contexts: tuple[str, ...] = ()
        self._notices = self.world[Notices]
        self._layout = self.world.get(KeyboardLayout) or _US
        self._own = self.world.get(OwnKeys) or _NO_CHOICE
        # `world.each` may add contexts before play begins, so they cannot wait for its scope.
        self._scope = Scope()
        self._pawn_scope = self._scope.child()

    def begin_play(self, scope: Scope) -> None:
        scope.defer(self._scope.close)
        self._player.before_input(scope, self._update)
        self.world.on(scope, DataChanged, self._read_contexts_again)

    def press(self, key: str) -> None:
        """Put a key down. A repeat changes nothing."""
        self.move(key, 1.0)

    def release(self, key: str) -> None:
        """Let a key up."""
        self.move(key, 0.0)

    def move(self, key: str, x: float, y: float = 0.0) -> None:
        """Set the value of a stick, a trigger or the mouse. It stays until it is set again."""
        if not (math.isfinite(x) and math.isfinite(y)):
            raise DataError(f'The value of "{key}" must be finite, not {(x, y)}.')
        self._catch_up()
        if x or y:
            self._values[normal_key(key)] = (x, y)
        else:
            self._values.pop(normal_key(key), None)
        self._update()

    def release_all(self) -> None:
        """Let every key up and trigger nothing, as a window should when it loses focus."""
        self._values.clear()
        for route in self._routes:
            self._cancel(route)
        self._update()

    def keys_for(self, tag: str) -> list[str]:
        """Return the player's own labels of the keys that reach an input tag now, for a HUD."""
        self._catch_up()
        routes = (each for each in self._routes if each.binding.tag.casefold() == tag.casefold())
        keys = dict.fromkeys(key for route in routes for key in route.keys)
        return [self._layout._label_of(key) for key in keys]

    def is_bound(self, key: str) -> bool:
        """Return whether a key reaches any input tag now. A window may use those that do not."""
        self._catch_up()
        return any(key in route.keys or key == route.chord for route in self._routes)

    def rebindables(self) -> list[Rebindable]:
        """Return all that the player can rebind, from their contexts and the game's files."""
        self._catch_up()
        contexts = [*self.world.data_of(MappingContext).values()]
        return rebindables(
            [*contexts, *(each.context for each in self._layers.values())], self._keymap()
        )

    def add_context(self, scope: Scope, context: MappingContext | str) -> None:
        """Give the player a context, or the file with this id, until `scope` closes.

        A context that is added twice stays until both scopes have closed. Whatever it holds down is
        released when it goes.
        """
        self._add(scope, context, scope.feature.name)

    def _add(self, scope: Scope, source: MappingContext | str, owner: str) -> None:
        key = repr(source)  # A context may hold lists, and then has no hash.
        layer = self._layers.get(key) or Layer(source, self._read(source))

        def remove() -> None:
            layer.owners.remove(owner)
            if not layer.owners:
                del self._layers[key]
            self._layers_changed()

        scope.child(until=self._scope).defer(remove)
        layer.owners.append(owner)
        self._layers[key] = layer
        self._layers_changed()

    def _layers_changed(self) -> None:
        """While no key is down, routing waits until it is needed, and so is done once for many."""
        self._is_outdated = True
        if self._values:
            self._reroute()

    def _read(self, source: MappingContext | str) -> MappingContext:
        return self.world.data(source, MappingContext) if isinstance(source, str) else source

    def _read_contexts_again(self, event: DataChanged) -> None:
        for layer in self._layers.values():
            if (context := self._read(layer.source)) != layer.context:
                layer.context, layer.routes = context, Layer(layer.source, context).routes
        self._layers_changed()

    def _catch_up(self) -> None:
        """Follow the layout, the player's own keys and the pawn's contexts, which tell nobody."""
        layout, own = self.world.get(KeyboardLayout) or _US, self.world.get(OwnKeys) or _NO_CHOICE
        if layout is not self._layout or own is not self._own:
            self._layout, self._own = layout, own
            self._layers_changed()
        pawn = self._player.pawn
        contexts = pawn.input_contexts if pawn else ()
        if contexts != self._pawn_contexts and not self._scope.closed:
            self._pawn_contexts = contexts
            earlier, self._pawn_scope = self._pawn_scope, self._scope.child()
            for context in contexts:
                self._add(self._pawn_scope, context, owner=context.partition("/")[0])
            earlier.close()
        if self._is_outdated:
            self._reroute()

    def _keymap(self) -> Keymap:
        return self.world.data("input/keys", Keymap).typed_on(self._layout)

    def _reroute(self) -> None:
        keymap, self._is_outdated = self._keymap(), False
        visible = visible_keys(self._layers.values(), keymap, self._own, self._notices)
        for route in dict.fromkeys([*self._routes, *visible]):
            before, keys = route.keys, visible.get(route, ())
            if (route.keys_down(self._values) - route.stale).difference(keys):
                self._cancel(route)
            route.keys, route.chord = keys, keymap.chord_for(route.binding)
            route.stale |= route.keys_down(self._values).difference(before)
        self._routes = list(visible)
        self._update_axes()

    def _update(self) -> None:
        self._catch_up()
        buttons = [each for each in self._routes if isinstance(each.binding, ButtonBinding)]
        chords = self._open_chords()
        taken = {key for route in chords for key in route.keys}
        for route in buttons:
            down = route.keys_down(self._values)
            route.stale &= down
            if route.chord is None and (lost := (down & taken) - route.stale):
                route.stale |= lost
                self._cancel(route)
            active = bool(down - route.stale) and (route.chord is None or route in chords)
            self._signal(route, route.trigger.update(active, self.world.time))
        self._update_axes()

    def _update_axes(self) -> None:
        axes = dict.fromkeys(self._axes, (0.0, 0.0))
        taken = {key for route in self._open_chords() for key in route.keys}
        for route in self._routes:
            is_axis = not isinstance(route.binding, ButtonBinding)
            for key in (key for key in route.keys if is_axis and key not in taken):
                tag = route.binding.tag.casefold()
                (x, y), (dx, dy) = axes.get(tag, (0.0, 0.0)), route.value(self._values, key)
                axes[tag] = x + dx, y + dy
        # Only changes are written, so a script can steer an axis that no key is moving.
        for tag, value in axes.items():
            if value != self._axes.get(tag, (0.0, 0.0)):
                self._player.set_axis(tag, value)
        self._axes = {tag: value for tag, value in axes.items() if any(value)}

    def _open_chords(self) -> list[Route]:
        """Return the chords whose other key is down."""
        return [r for r in self._routes if r.chord and is_down(self._values.get(r.chord, (0, 0)))]

    def _cancel(self, route: Route) -> None:
        route.trigger.cancel()
        self._signal(route, Signal.OFF)

    def _signal(self, route: Route, signal: Signal) -> None:
        tag, was_holding = route.binding.tag, route.holding
        route.holding = signal is Signal.ON
        if signal is Signal.TAP or (route.holding and not was_holding):
            self._player.press(tag)
        if signal is Signal.TAP or (was_holding and not route.holding):
            holders = (each.binding.tag.casefold() for each in self._routes if each.holding)
            if tag.casefold() not in holders:
                self._player.release(tag)
