"""The box that tells a player of a crash."""

import contextlib
import os
import sys

from gamefeatures import translatable

_STOPPED = translatable("{game} has stopped because of an error.")
_LOG = translatable("The details are in this file:")


def show_crash(title: str, cause: str, log: str) -> None:
    """Say that the game has crashed, on the terminal and in a box, and wait for a click."""
    import textwrap

    lines = [_STOPPED.format(game=title), *textwrap.wrap(cause, 90, max_lines=6), "", _LOG, log]
    text = "\n".join(lines)
    if sys.stderr:
        print(text, file=sys.stderr)
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    with contextlib.suppress(pygame.error):  # There may be no screen.
        pygame.display.message_box(title, text, message_type="error")
