"""`gamefeatures play` in a window that nobody sees, worked one frame at a time."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import PIL.Image
import pygame

from gamefeatures import Controller, Engine, Game
from gamefeatures.commands import Launch
from gamefeatures_display import Screen
from gamefeatures_display.app import App

SIZE = 1280, 720
MOST_BYTES = 100_000
"""A larger picture is cut down to 256 colours."""


@contextlib.contextmanager
def new_computer() -> Iterator[None]:
    """Work in an empty folder, with none of this user's saves, options, language or devices."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        variables = {
            "GAMEFEATURES_DATA": f"{folder}/.data",
            "GAMEFEATURES_CACHE": f"{folder}/.cache",
            "LANGUAGE": "en",
            "SDL_VIDEODRIVER": "dummy",
            "SDL_AUDIODRIVER": "dummy",
        }
        with mock.patch.dict(os.environ, variables):
            yield


class Window(contextlib.ExitStack):
    """One run of `play`. Only `wait` and `until` let time pass."""

    def play(self, url: str = "", **launch: Any) -> None:
        self.close()
        engine = self.enter_context(Engine(strict=True))
        for feature in ("mods", "saves", "translation"):
            engine.features.load(feature)
        screen = self.enter_context(Screen(engine, SIZE))
        self.app = App(Launch(engine, url, players=1, seed=1, **launch), screen)
        self.callback(self.app.stop_watching)
        self.settle()

    @property
    def game(self) -> Game:
        return self.app.game

    @property
    def player(self) -> Controller:
        assert self.app.player is not None
        return self.app.player

    def settle(self) -> None:
        self.app.frame(0)
        self.game.wait()
        self.app.frame(0)

    def click(self, *labels: str) -> None:
        for label in labels:
            self.player.hud.click(label)
            self.settle()

    def press(self, key: str) -> None:
        """Press one of the window's own keys, such as "escape" or "f5"."""
        self.app._press(key)
        self.settle()

    def point(self, x: float, y: float) -> None:
        """Move the pointer, in parts of the window's width and height."""
        position = round(x * SIZE[0]), round(y * SIZE[1])
        pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=position, rel=(0, 0)))
        self.settle()

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds * 30)):
            self.app.frame(1 / 30)

    def until(self, condition: Callable[[], object], seconds: int = 120) -> None:
        for _ in range(seconds * 30):
            if condition():
                return
            self.app.frame(1 / 30)
        raise TimeoutError("The game never got to what the picture should show.")

    def until_it_says(self, words: str) -> None:
        """Hold the game still, until what goes on beside it brings a message or a menu."""
        for _ in range(1200):
            self.settle()
            if words in f"{self.app.message} {self.player.hud.text('HUD.Layer.Menu')}":
                return
            time.sleep(0.05)
        raise TimeoutError(f"The window never said {words!r}. {self.app.reload_error}")

    def save(self, path: Path) -> None:
        pixels = pygame.image.tobytes(self.app.screen.surface, "RGB")
        picture = PIL.Image.frombytes("RGB", SIZE, pixels)
        picture.save(path, optimize=True)
        if path.stat().st_size > MOST_BYTES:
            palette = picture.quantize(method=PIL.Image.Quantize.MAXCOVERAGE, kmeans=2000)
            palette.save(path, optimize=True)
