"""Which keys reach which bindings, given the contexts that a player has."""

import logging
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from gamefeatures_input.contexts import Binding, ButtonBinding, MappingContext
from gamefeatures_input.keymap import Keymap
from gamefeatures_input.modifiers import Value, modified
from gamefeatures_input.own_keys import OwnKeys, id_of
from gamefeatures_input.triggers import TriggerState

log = logging.getLogger("gamefeatures.input")

_DOWN_FROM = 0.5


@dataclass(eq=False)
class Route:
    """One binding, as it works for one player."""

    binding: Binding
    keys: tuple[str, ...] = ()
    """After rebinding, and without those that a higher priority hides."""
    chord: str | None = None
    """The other key that must be down, after rebinding."""
    stale: set[str] = field(default_factory=set)
    """Keys that were down before they reached this route. They count once they have come up."""
    holding: bool = False

    def __post_init__(self) -> None:
        trigger = self.binding.trigger if isinstance(self.binding, ButtonBinding) else "down"
        self.trigger = TriggerState(trigger)

    def value(self, values: Mapping[str, Value], key: str) -> Value:
        return modified(values.get(key, (0.0, 0.0)), self.binding.modifiers)

    def keys_down(self, values: Mapping[str, Value]) -> set[str]:
        return {key for key in self.keys if key in values and is_down(self.value(values, key))}


@dataclass(eq=False)
class Layer:
    """One context on one player, however many owners have added it."""

    source: MappingContext | str
    context: MappingContext
    owners: list[str] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.routes = [Route(each) for each in (*self.context.buttons, *self.context.axes)]


class Notices:
    """A log that says each thing once in a world, however many players it concerns."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def say(self, notice: str) -> None:
        if notice not in self._said:
            self._said.add(notice)
            log.warning("%s", notice)


def is_down(value: Value) -> bool:
    return math.hypot(*value) >= _DOWN_FROM


def visible_keys(
    layers: Iterable[Layer], keymap: Keymap, own: OwnKeys, notices: Notices
) -> dict[Route, tuple[str, ...]]:
    """Return each route's keys. The highest priority that uses a key is the only one to get it."""
    claims: dict[tuple[str, str | None], list[tuple[Layer, Route]]] = {}
    visible: dict[Route, tuple[str, ...]] = {}
    for layer in layers:
        rebound = set()
        for route in layer.routes:
            visible[route], keys = (), keymap.keys_for(route.binding)
            if (name := id_of(route.binding)) and name in own.keys:
                # Only one of several like bindings takes them, or an axis would move twice as far.
                keys = () if name in rebound else tuple(own.keys[name])
                rebound.add(name)
            for key in dict.fromkeys(keys):
                claims.setdefault((key, keymap.chord_for(route.binding)), []).append((layer, route))
    for (key, chord), claimants in claims.items():
        # A chord needs both its keys, so a plain use of either can hide it.
        plain = [each for name in (key, chord) if name for each in claims.get((name, None), ())]
        top = max(layer.context.priority for layer, _ in (*claimants, *plain))
        winners = [(layer, route) for layer, route in claimants if layer.context.priority == top]
        for _, route in winners:
            visible[route] += (key,)
        uses = {layer.owners[0]: route.binding.tag for layer, route in winners}
        if len(set(map(str.casefold, uses.values()))) > 1:
            rivals = " and ".join(f"{owner} ({tag})" for owner, tag in sorted(uses.items()))
            notices.say(
                f'{rivals} both use the key "{key}" at priority {top}, so it does both. '
                'Rebind one under [patches."input/keys".rebind] in gamefeatures.toml.'
            )
    for misfit in keymap.misfits(route.binding for route in visible):
        notices.say(misfit)
    return visible
