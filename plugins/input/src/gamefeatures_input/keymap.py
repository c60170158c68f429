"""The player's own choice of keys."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from gamefeatures import DataError, Tag
from gamefeatures_input.contexts import Binding, ButtonBinding
from gamefeatures_input.layout import KeyboardLayout
from gamefeatures_input.names import known_key
from gamefeatures_input.triggers import Chord

Choice = tuple[str, ...] | Mapping[str, str]
"""A list for all of a button's keys, or a table from old to new."""


@dataclass(frozen=True)
class Keymap:
    """The file `input/keys`, which players patch."""

    rebind: Mapping[Tag, Choice] = field(default_factory=dict)

    def __post_init__(self) -> None:
        choices = {tag.casefold(): _checked(choice) for tag, choice in self.rebind.items()}
        object.__setattr__(self, "rebind", choices)

    def typed_on(self, layout: KeyboardLayout) -> "Keymap":
        """Return it with positions for the new keys, which a player names by their labels."""
        position = layout._key_labelled
        return Keymap(
            {
                tag: {old: position(new) for old, new in choice.items()}
                if isinstance(choice, Mapping)
                else tuple(map(position, choice))
                for tag, choice in self.rebind.items()
            }
        )

    def keys_for(self, binding: Binding) -> tuple[str, ...]:
        choice = self._choice_for(binding.tag)
        if isinstance(choice, Mapping):
            return tuple(choice.get(key, key) for key in binding.keys)
        # A list cannot say which way each key would move an axis.
        return choice if isinstance(binding, ButtonBinding) else tuple(binding.keys)

    def chord_for(self, binding: Binding) -> str | None:
        chord, choice = _chord_of(binding), self._choice_for(binding.tag)
        return choice.get(chord, chord) if chord and isinstance(choice, Mapping) else chord

    def misfits(self, bindings: Iterable[Binding]) -> Iterator[str]:
        """Say which choices for the tags of these bindings have no effect."""
        by_tag: dict[str, list[Binding]] = {}
        for binding in bindings:
            by_tag.setdefault(binding.tag.casefold(), []).append(binding)
        for alike in by_tag.values():
            tag, choice = alike[0].tag, self._choice_for(alike[0].tag)
            if isinstance(choice, Mapping):
                used = {key for each in alike for key in (*each.keys, _chord_of(each)) if key}
                for old in (key for key in choice if key not in used):
                    yield (
                        f'{tag} has no key "{old}" to swap. Its keys are: '
                        f'{", ".join(sorted(used)) or "none"}. A swap is written old = "new".'
                    )
            elif not all(isinstance(each, ButtonBinding) for each in alike):
                yield (
                    f"{tag} is an axis, so a list of keys cannot rebind it. "
                    'Swap its keys with a table instead, such as { w = "i" }.'
                )

    def _choice_for(self, tag: str) -> Choice:
        return self.rebind.get(tag.casefold(), {})


def _chord_of(binding: Binding) -> str | None:
    trigger = binding.trigger if isinstance(binding, ButtonBinding) else None
    return trigger.chord if isinstance(trigger, Chord) else None


def _checked(choice: Choice) -> Choice:
    if not isinstance(choice, Mapping):
        return tuple(map(known_key, choice))
    swaps: dict[str, str] = {}
    for written, new in choice.items():
        if (old := known_key(written)) in swaps:
            raise DataError(f'The key "{old}" is swapped twice, in two spellings.')
        swaps[old] = known_key(new)
    return swaps
