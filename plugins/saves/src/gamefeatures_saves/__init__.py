"""Saved games that survive any change of features."""

from gamefeatures_saves.autosave import Autosaver
from gamefeatures_saves.file import Label, Summary, read_picture, read_summary
from gamefeatures_saves.saving import discard_parked, load, save
from gamefeatures_saves.slots import Slot, Slots

__all__ = [
    "Autosaver",
    "Label",
    "Slot",
    "Slots",
    "Summary",
    "discard_parked",
    "load",
    "read_picture",
    "read_summary",
    "save",
]
