"""The names of SDL's keys, and the labels that the player's keyboard has on them."""

from __future__ import annotations

import string

import pygame

from gamefeatures_input import KEY_NAMES, KeyboardLayout

_SIGNS = {
    "-": ("minus", pygame.KSCAN_MINUS),
    "=": ("equals", pygame.KSCAN_EQUALS),
    ",": ("comma", pygame.KSCAN_COMMA),
    ".": ("period", pygame.KSCAN_PERIOD),
    "/": ("slash", pygame.KSCAN_SLASH),
    "\\": ("backslash", pygame.KSCAN_BACKSLASH),
    ";": ("semicolon", pygame.KSCAN_SEMICOLON),
    "'": ("quote", pygame.KSCAN_APOSTROPHE),
    "`": ("backquote", pygame.KSCAN_GRAVE),
    "[": ("left_bracket", pygame.KSCAN_LEFTBRACKET),
    "]": ("right_bracket", pygame.KSCAN_RIGHTBRACKET),
}
_BY_POSITION: dict[int, str] = {
    **{position: name for name, position in _SIGNS.values()},
    **{
        getattr(pygame, f"KSCAN_{name.upper()}"): name
        for name in string.ascii_lowercase + string.digits
    },
}
_RENAMED = {
    **{sign: name for sign, (name, _) in _SIGNS.items()},
    "return": "enter",
    "enter": "keypad_enter",
    "break": "pause",
    "[+]": "keypad_plus",
    "[-]": "keypad_minus",
    "[*]": "keypad_multiply",
    "[/]": "keypad_divide",
    "[.]": "keypad_period",
    **{f"[{digit}]": f"keypad_{digit}" for digit in range(10)},
}
_DRAWN = range(0x21, 0x500)
"""The characters that the font has: Latin, Greek and Cyrillic."""


def key_name(event: pygame.Event) -> str | None:
    """Name a key that types a character by its position, and any other by what it does."""
    label = pygame.key.name(event.key)
    name = _BY_POSITION.get(getattr(event, "scancode", 0))
    name = name or _RENAMED.get(label, label.replace(" ", "_"))
    return name if name in KEY_NAMES else None


def current_layout() -> KeyboardLayout:
    # Indexing this table by a character is pygame's only way to ask where that is typed.
    position_of = pygame.key.ScancodeWrapper(range(512))  # type: ignore[arg-type]
    keys = ((_BY_POSITION.get(position_of[code]), chr(code)) for code in _DRAWN)
    # The top row has its digits printed on it, even where they need Shift.
    return KeyboardLayout(
        {key: _RENAMED.get(label, label) for key, label in keys if key and not key.isdigit()}
    )
