"""The sounds of looks."""

from __future__ import annotations

import io
import logging
import math

import pygame

from gamefeatures import Engine, GameFeaturesError
from gamefeatures_display.assets import read_asset
from gamefeatures_display.mishaps import BAD_VALUE, Mishaps
from gamefeatures_display.quiet import quiet_drivers
from gamefeatures_topdown import LookShown, Vec

log = logging.getLogger("gamefeatures.display")

_HALF_AS_LOUD_AT = 380.0
_PANNED_FULLY_AT = 700.0


class Speaker:
    """Silent if there is no sound device."""

    def __init__(self, engine: Engine, mishaps: Mishaps) -> None:
        self._engine, self._mishaps = engine, mishaps
        self._sounds: dict[str, pygame.mixer.Sound | None] = {}
        self._played: set[tuple[str, int]] = set()
        try:
            with quiet_drivers():
                pygame.mixer.init(buffer=512)
            pygame.mixer.set_num_channels(24)
        except pygame.error as error:
            log.info("The game is silent: %s", error)

    def play(self, event: LookShown, ear: Vec, volume: float) -> None:
        look, cue = event.look, event.cue
        # One shot may be many cues, one for each pellet.
        if cue.phase == "ended" or not look.sound or (look.sound, cue.actor_id) in self._played:
            return
        self._played.add((look.sound, cue.actor_id))
        x, y = cue.position[:2] if cue.position else ear
        loud = (
            min(1.0, volume) * look.volume / (1 + (math.dist((x, y), ear) / _HALF_AS_LOUD_AT) ** 2)
        )
        if loud > 0.02 and (sound := self._sound(look.sound)) and (channel := sound.play()):
            pan = max(-0.8, min(0.8, (x - ear[0]) / _PANNED_FULLY_AT))
            channel.set_volume(loud * min(1.0, 1 - pan), loud * min(1.0, 1 + pan))

    def next_frame(self) -> None:
        self._played.clear()

    def forget(self) -> None:
        self._sounds.clear()

    def _sound(self, name: str) -> pygame.mixer.Sound | None:
        if name not in self._sounds and pygame.mixer.get_init():
            try:
                data = read_asset(self._engine, name)
                self._sounds[name] = pygame.mixer.Sound(file=io.BytesIO(data))
            except (GameFeaturesError, OSError, *BAD_VALUE) as error:
                self._mishaps.note(f"The sound {name} cannot be played", error)
                self._sounds[name] = None
        return self._sounds.get(name)
