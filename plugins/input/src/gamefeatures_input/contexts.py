"""Mapping contexts, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from gamefeatures import DataError, Refers, Tag, check_tag
from gamefeatures_input.modifiers import Modifier, modified
from gamefeatures_input.names import known_key, normal_key
from gamefeatures_input.triggers import Chord, Hold, Pulse, Tap, Trigger

ContextId = Annotated[str, Refers("input")]


@dataclass(frozen=True)
class AxisBinding:
    """Keys that add their value to an axis. Opposite keys cancel."""

    tag: Tag
    keys: Sequence[str]
    modifiers: Sequence[Modifier] = ()

    def __post_init__(self) -> None:
        check_tag(self.tag)
        keys = [self.keys] if isinstance(self.keys, str) else self.keys
        object.__setattr__(self, "keys", tuple(map(known_key, keys)))
        modified((0, 0), self.modifiers)


@dataclass(frozen=True)
class ButtonBinding(AxisBinding):
    """Keys that press a tag. One counts as down from a value of 0.5, after the modifiers."""

    trigger: Trigger = "down"

    def __post_init__(self) -> None:
        super().__post_init__()
        plain = self.trigger in ("down", "pressed", "released")
        if not (plain or isinstance(self.trigger, Hold | Tap | Pulse | Chord)):
            raise DataError(f"{self.trigger!r} is not a trigger.")


@dataclass(frozen=True, kw_only=True)
class MappingContext:
    """A file under `input/`. Its keys hide the same keys in contexts of lower priority."""

    priority: int = 0
    buttons: Sequence[ButtonBinding] = ()
    axes: Sequence[AxisBinding] = ()


@dataclass(frozen=True)
class Keymap:
    """The player's own keys, by tag: a list for all of a button's, or a table from old to new."""

    rebind: Mapping[Tag, tuple[str, ...] | Mapping[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for keys in self.rebind.values():
            for key in (*keys, *(keys.values() if isinstance(keys, Mapping) else ())):
                known_key(key)

    def choice_for(self, tag: str) -> tuple[str, ...] | Mapping[str, str]:
        return next((v for k, v in self.rebind.items() if k.casefold() == tag.casefold()), {})

    def keys_for(self, binding: AxisBinding) -> tuple[str, ...]:
        choice = self.choice_for(binding.tag)
        if isinstance(choice, Mapping):
            swaps = {normal_key(old): normal_key(new) for old, new in choice.items()}
            return tuple(swaps.get(key, key) for key in binding.keys)
        # A list cannot say which way each key would move an axis.
        is_button = isinstance(binding, ButtonBinding)
        return tuple(map(normal_key, choice) if is_button else binding.keys)
