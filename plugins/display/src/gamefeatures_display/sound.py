"""The sounds of looks."""

from __future__ import annotations

import io
import logging
import math

import pygame
import soundfile

from gamefeatures import GameFeaturesError
from gamefeatures_display.assets import Assets
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors
from gamefeatures_display.silence_stderr import silence_stderr
from gamefeatures_display.store import MIB, NoRoomError, Store
from gamefeatures_topdown import LookShown, Vec

log = logging.getLogger("gamefeatures.display")

_HALF_AS_LOUD_AT = 380.0
_PANNED_FULLY_AT = 700.0
_MOST_SECONDS = 600
_MOST_SAMPLES = _MOST_SECONDS * 48_000 * 2


class Speaker:
    """The player of sounds. It is silent if there is no sound device."""

    def __init__(self, assets: Assets, errors: MediaErrors) -> None:
        self._assets, self._errors = assets, errors
        self._sounds = Store[pygame.mixer.Sound]("the sounds that play", 256 * MIB, spare=256 * MIB)
        self._playing: dict[str, pygame.mixer.Sound] = {}
        self._broken: set[str] = set()
        self._played: set[tuple[str, int]] = set()
        try:
            with silence_stderr():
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
        self._sounds.next_frame()
        self._playing = {
            name: each for name, each in self._playing.items() if each.get_num_channels()
        }
        for name in self._playing:
            self._sounds.find(name)  # Dropping it would free nothing, as its channel holds it.

    def forget(self) -> None:
        self._sounds.clear()
        self._broken.clear()

    def _sound(self, name: str) -> pygame.mixer.Sound | None:
        if name in self._broken or not (mixer := pygame.mixer.get_init()):
            return None
        try:
            self._playing[name] = self._sounds.find(name) or self._load(name, *mixer)
        except (GameFeaturesError, OSError, *BAD_VALUE) as error:
            self._errors.note(f"The sound {self._assets.label(name)} cannot be played", error)
            if not isinstance(error, NoRoomError):
                self._broken.add(name)
            return None
        return self._playing[name]

    def _load(self, name: str, rate: int, bits: int, channels: int) -> pygame.mixer.Sound:
        try:
            with soundfile.SoundFile(io.BytesIO(self._assets.read(name))) as file:
                seconds = file.frames / file.samplerate
                if seconds > _MOST_SECONDS or file.frames * file.channels > _MOST_SAMPLES:
                    raise ValueError(
                        f"the limit is {_MOST_SECONDS} seconds, and {_MOST_SAMPLES:,} samples"
                    )
                size = round(seconds * rate) * channels * abs(bits) // 8
                return self._sounds.add(name, size, lambda: _unpacked(file))
        except soundfile.LibsndfileError as error:
            raise ValueError(error.error_string) from None


def _unpacked(file: soundfile.SoundFile) -> pygame.mixer.Sound:
    """pygame would unpack all that there is. soundfile stops at the length that the file states."""
    plain = io.BytesIO()
    with soundfile.SoundFile(plain, "w", file.samplerate, file.channels, format="WAV") as wave:
        while len(block := file.read(2**16, "float32")):
            wave.write(block)
    plain.seek(0)
    return pygame.mixer.Sound(file=plain)
