"""The plain names of keys, which no window library owns."""

import difflib
import string

from gamefeatures import DataError, normal_name

_WORDS = """
    space enter escape tab backspace delete insert home end page_up page_down caps_lock pause
    up down left right minus equals comma period slash backslash semicolon quote backquote
    left_bracket right_bracket left_shift right_shift left_ctrl right_ctrl left_alt right_alt
    keypad_plus keypad_minus keypad_multiply keypad_divide keypad_period keypad_enter
    mouse_left mouse_middle mouse_right mouse_back mouse_forward wheel_up wheel_down
    mouse_motion mouse_position
    pad_a pad_b pad_x pad_y pad_up pad_down pad_left pad_right pad_start pad_back
    pad_left_shoulder pad_right_shoulder pad_left_trigger pad_right_trigger
    pad_left_stick pad_right_stick pad_left_stick_click pad_right_stick_click
"""

KEY_NAMES = frozenset(
    [
        *string.ascii_lowercase,
        *string.digits,
        *(f"f{number}" for number in range(1, 13)),
        *(f"keypad_{digit}" for digit in string.digits),
        *_WORDS.split(),
    ]
)
"""What a binding may name, besides `device:key` for a device of the host's own."""

_EXAMPLES = 'Names are words, such as "equals", "enter", "left_shift", "mouse_left" and "pad_a".'


def normal_key(name: str) -> str:
    return normal_name(name).replace(" ", "_")


def known_key(name: str) -> str:
    key = normal_key(name)
    device, _, own_name = key.partition(":")
    if key not in KEY_NAMES and not (device and own_name):
        nearest = difflib.get_close_matches(key, sorted(KEY_NAMES), n=1)
        hint = f'Did you mean "{nearest[0]}"?' if nearest else _EXAMPLES
        raise DataError(f'No key is named "{name}". {hint}')
    return key
