"""What is printed on the player's own keyboard."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class KeyboardLayout:
    """A service that a window provides. Without it, the keyboard is taken to be a US one."""

    labels: Mapping[str, str] = field(default_factory=dict)
    """From a key's name, which is its position, to its label: `{"w": "z"}` in France."""

    def _label_of(self, key: str) -> str:
        return self.labels.get(key, key)

    def _key_labelled(self, label: str) -> str:
        """A label that no key has, such as a Latin letter on a Greek keyboard, is a position."""
        return next((key for key, each in self.labels.items() if each == label), label)
