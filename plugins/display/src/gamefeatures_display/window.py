"""The system's window: opening it, and filling the screen."""

from __future__ import annotations

import contextlib
import os

import pygame

from gamefeatures import GameFeaturesError
from gamefeatures_display.silence_stderr import silence_stderr


class NoScreenError(GameFeaturesError):
    """No window can be opened on this machine."""


class Window:
    """The system's window, and the surface that is drawn on."""

    def __init__(self, size: tuple[int, int], unseen: bool) -> None:
        self._size_before: tuple[int, int] | None = None
        self._takes_text = False
        try:
            self._open(size, unseen)
        except NoScreenError:
            if not unseen or os.environ.get("SDL_VIDEODRIVER"):
                raise
            # Windows' driver starts even with no desktop, so there SDL does not fall back.
            os.environ["SDL_VIDEODRIVER"] = "dummy"
            try:
                self._open(size, unseen)
            finally:
                del os.environ["SDL_VIDEODRIVER"]

    def _open(self, size: tuple[int, int], unseen: bool) -> None:
        try:
            with silence_stderr():
                pygame.display.init()
            # SDL falls back to these by itself. Asked for by name, they are as good as a screen.
            stand_in = pygame.display.get_driver() in ("offscreen", "dummy")
            if stand_in and not (unseen or os.environ.get("SDL_VIDEODRIVER")):
                raise pygame.error("no display was found")
            pygame.font.init()
            if not stand_in:  # A window that is larger than the screen hides its edges' buttons.
                width, height = pygame.display.get_desktop_sizes()[0]
                size = min(size[0], width), min(size[1], height)
            pygame.display.set_mode(size, pygame.RESIZABLE)
            pygame.key.stop_text_input()
        except pygame.error as error:
            pygame.quit()
            raise NoScreenError(f"There is no screen to open a window on: {error}.") from None

    @property
    def surface(self) -> pygame.Surface:
        return pygame.display.get_surface() or pygame.Surface((1, 1))

    def take_text(self, wanted: bool) -> None:
        """Switch text input on or off. While it is on, an input method may keep the letter keys."""
        if wanted != self._takes_text:
            self._takes_text = wanted
            (pygame.key.start_text_input if wanted else pygame.key.stop_text_input)()

    @property
    def fullscreen(self) -> bool:
        return self._size_before is not None

    def toggle_fullscreen(self) -> None:
        # On Windows, pygame's own toggle fails unless the window's size is one of the screen's.
        with contextlib.suppress(pygame.error, IndexError):  # Not every driver can.
            if self._size_before is None:
                size = self.surface.size
                pygame.display.set_mode(pygame.display.get_desktop_sizes()[0], pygame.FULLSCREEN)
                self._size_before = size
            else:
                pygame.display.set_mode(self._size_before, pygame.RESIZABLE)
                self._size_before = None
