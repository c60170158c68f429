"""Mapping contexts, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from gamefeatures import DataError, Refers, Tag, check_tag
from gamefeatures_input.modifiers import Modifier, modified
from gamefeatures_input.names import known_key
from gamefeatures_input.triggers import Chord, Hold, Pulse, Tap, Trigger

ContextId = Annotated[str, Refers("input")]


@dataclass(frozen=True)
class Binding:
    """The keys that drive one input tag or axis."""

    tag: Tag
    """The input tag or axis that the keys reach."""
    keys: Sequence[str]
    """Names from `KEY_NAMES`, or of the form `device:key`."""
    modifiers: Sequence[Modifier] = ()
    """Applied in order, to the value of each key."""

    def __post_init__(self) -> None:
        check_tag(self.tag)
        keys = [self.keys] if isinstance(self.keys, str) else self.keys
        object.__setattr__(self, "keys", tuple(map(known_key, keys)))
        modified((0, 0), self.modifiers)


@dataclass(frozen=True)
class AxisBinding(Binding):
    """Keys that add their value to an axis. Opposite keys cancel."""


@dataclass(frozen=True)
class ButtonBinding(Binding):
    """Keys that press a tag. One counts as down from a value of 0.5, after the modifiers."""

    trigger: Trigger = "down"
    """When the tag is pressed: "down", "pressed", "released", or a Hold, Tap, Pulse or Chord.

    "down" holds the tag for as long as the key is down. "pressed" taps it when the key goes down,
    and "released" when the key comes up.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        plain = self.trigger in ("down", "pressed", "released")
        if not (plain or isinstance(self.trigger, Hold | Tap | Pulse | Chord)):
            raise DataError(f"{self.trigger!r} is not a trigger.")


@dataclass(frozen=True, kw_only=True)
class MappingContext:
    """A file under `input/`: a set of bindings from keys to input tags and axes."""

    priority: int = 0
    """Its keys hide the same keys in contexts whose priority is lower."""
    buttons: Sequence[ButtonBinding] = ()
    """The bindings that press input tags."""
    axes: Sequence[AxisBinding] = ()
    """The bindings that give axes their values."""
