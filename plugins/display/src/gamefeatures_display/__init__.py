"""A window for top-down games: devices, drawing, sound and menus."""

import os

# pygame greets on standard output, where `--json` must stand alone.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from gamefeatures_display.games import features_of_own_game
from gamefeatures_display.screen import Screen
from gamefeatures_display.window import NoScreenError

__all__ = ["NoScreenError", "Screen", "features_of_own_game"]
