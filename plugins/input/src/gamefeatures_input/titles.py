"""What players call keys."""

from gamefeatures import translatable

_TITLES = {
    "space": translatable("Space", context="key"),
    "enter": translatable("Enter", context="key"),
    "backspace": translatable("Backspace", context="key"),
    "up": translatable("Arrow up", context="key"),
    "down": translatable("Arrow down", context="key"),
    "left": translatable("Arrow left", context="key"),
    "right": translatable("Arrow right", context="key"),
    "left_shift": translatable("Left Shift", context="key"),
    "right_shift": translatable("Right Shift", context="key"),
    "left_ctrl": translatable("Left Ctrl", context="key"),
    "right_ctrl": translatable("Right Ctrl", context="key"),
    "mouse_left": translatable("Left click", context="key"),
    "mouse_middle": translatable("Middle click", context="key"),
    "mouse_right": translatable("Right click", context="key"),
    "wheel_up": translatable("Wheel up", context="key"),
    "wheel_down": translatable("Wheel down", context="key"),
    "pad_up": translatable("Pad up", context="key"),
    "pad_down": translatable("Pad down", context="key"),
    "pad_left": translatable("Pad left", context="key"),
    "pad_right": translatable("Pad right", context="key"),
    "pad_left_shoulder": translatable("Left shoulder", context="key"),
    "pad_right_shoulder": translatable("Right shoulder", context="key"),
    "pad_left_trigger": translatable("Left trigger", context="key"),
    "pad_right_trigger": translatable("Right trigger", context="key"),
    "pad_left_stick_click": translatable("Left stick", context="key"),
    "pad_right_stick_click": translatable("Right stick", context="key"),
    "equals": "=",
    "ß": "ß",  # It has no capital, and would become "Ss".
}


def key_title(label: str) -> str:
    """Return what to show for a key that `keys_for` names. Translate it in the context "key"."""
    return _TITLES.get(label) or label.replace("_", " ").title()
