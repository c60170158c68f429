"""What a player can rebind in a menu, and the keys that they have chosen there."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gamefeatures_input.contexts import Binding, ButtonBinding, MappingContext
from gamefeatures_input.keymap import Keymap
from gamefeatures_input.modifiers import modified

_UNPRESSABLE = {"mouse_motion", "mouse_position", "pad_left_stick", "pad_right_stick"}


@dataclass(frozen=True)
class OwnKeys:
    """A service that a window provides: the keys that this machine's player has chosen.

    They take the place of the keys in any mapping context.
    """

    keys: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The names of the chosen keys, for each Rebindable's `id`. A name is a key's position."""


@dataclass(frozen=True)
class Rebindable:
    """Something that a player can choose keys for: a button, or one direction of an axis."""

    id: str
    """Its key in `OwnKeys.keys`: the tag, and what tells it from others, as in `Input.Move up`."""
    tag: str
    """The input tag or axis that its keys reach."""
    direction: str
    """For an axis: "up", "down", "left" or "right"."""
    keys: tuple[str, ...]
    """The names of its default keys, which OwnKeys can replace. A name is a key's position."""
    priority: int = 0
    """The priority of the mapping context that it comes from."""
    chord: str | None = None
    """The other key that must be held with it, or None if there is none."""


def id_of(binding: Binding) -> str | None:
    """Return the id under which a binding is rebound. One for a stick or a pointer has none."""
    if not _UNPRESSABLE.isdisjoint(binding.keys) or any(":" in key for key in binding.keys):
        return None
    if not isinstance(binding, ButtonBinding):
        return f"{binding.tag} {_direction(binding)}"
    trigger = binding.trigger
    kind = trigger if isinstance(trigger, str) else type(trigger).__name__.lower()
    return binding.tag if kind == "down" else f"{binding.tag} {kind}"


def rebindables(contexts: Iterable[MappingContext], keymap: Keymap) -> list[Rebindable]:
    found: dict[str, Rebindable] = {}
    for context in contexts:
        for binding in (*context.axes, *context.buttons):
            if (name := id_of(binding)) is None:
                continue
            direction = "" if isinstance(binding, ButtonBinding) else _direction(binding)
            new = Rebindable(
                name, binding.tag, direction, (), context.priority, keymap.chord_for(binding)
            )
            old = found.get(name, new)
            found[name] = replace(old, keys=(*dict.fromkeys(old.keys + keymap.keys_for(binding)),))
    return [*found.values()]


def _direction(binding: Binding) -> str:
    x, y = modified((1.0, 0.0), binding.modifiers)
    return ("right" if x >= 0 else "left") if abs(x) >= abs(y) else ("down" if y > 0 else "up")
