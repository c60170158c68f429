"""Turns keys, mouse and gamepad into input tags and axes, through mapping contexts."""

from gamefeatures_input.actions import AddInput
from gamefeatures_input.contexts import AxisBinding, ButtonBinding, MappingContext
from gamefeatures_input.keys import Keys
from gamefeatures_input.layout import KeyboardLayout
from gamefeatures_input.modifiers import DeadZone, Scale
from gamefeatures_input.names import KEY_NAMES
from gamefeatures_input.own_keys import OwnKeys, Rebindable
from gamefeatures_input.titles import key_title
from gamefeatures_input.triggers import Chord, Hold, Pulse, Tap

__all__ = [
    "KEY_NAMES",
    "AddInput",
    "AxisBinding",
    "ButtonBinding",
    "Chord",
    "DeadZone",
    "Hold",
    "KeyboardLayout",
    "Keys",
    "MappingContext",
    "OwnKeys",
    "Pulse",
    "Rebindable",
    "Scale",
    "Tap",
    "key_title",
]
