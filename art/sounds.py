"""Sounds, built from tones and filtered noise."""

import math
import struct
import wave
from itertools import zip_longest
from pathlib import Path
from random import Random

RATE = 22050
Samples = list[float]


def _envelope(index: int, count: int, decay: float) -> float:
    # The short ramps at both ends keep a sound from clicking.
    return math.exp(-decay * index / count) * min(1.0, index / 30, (count - index) / 200)


def tone(
    seconds: float, start: float, end: float = 0, loud: float = 1, decay: float = 4
) -> Samples:
    """A pitch that glides from `start` to `end`, with a little of its octave."""
    count, phase, samples = int(seconds * RATE), 0.0, []
    for index in range(count):
        phase += math.tau * start * ((end or start) / start) ** (index / count) / RATE
        wave_at = math.sin(phase) + 0.25 * math.sin(2 * phase)
        samples.append(loud * wave_at * _envelope(index, count, decay))
    return samples


def noise(seconds: float, start: float, end: float, loud: float = 1, decay: float = 5) -> Samples:
    """A hiss whose brightness, from 0 to 1, glides from `start` to `end`."""
    count, level, samples, random = int(seconds * RATE), 0.0, [], Random(7)
    for index in range(count):
        brightness = start * (end / start) ** (index / count)
        level += brightness * (random.uniform(-1, 1) - level)
        samples.append(loud * level / math.sqrt(brightness) * _envelope(index, count, decay))
    return samples


def after(seconds: float, samples: Samples) -> Samples:
    return [0.0] * int(seconds * RATE) + samples


def mixed(*parts: Samples) -> Samples:
    return [sum(values) for values in zip_longest(*parts, fillvalue=0.0)]


def notes(gap: float, seconds: float, *pitches: float) -> Samples:
    return mixed(*(after(gap * n, tone(seconds, pitch)) for n, pitch in enumerate(pitches)))


def save(samples: Samples, path: Path) -> None:
    peak = max(map(abs, samples))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", int(26000 * s / peak)) for s in samples))


def everything() -> dict[str, Samples]:
    click = noise(0.04, 0.9, 0.4)
    return {
        "shooter_core/rifle": mixed(noise(0.13, 0.8, 0.08), tone(0.09, 220, 70, 0.7)),
        "shooter_core/pistol": mixed(noise(0.14, 0.9, 0.15), tone(0.08, 420, 120, 0.6)),
        "shooter_core/shotgun": mixed(
            noise(0.35, 0.6, 0.03), tone(0.2, 130, 45), after(0.45, click)
        ),
        "shooter_core/marksman": mixed(noise(0.5, 0.9, 0.02), tone(0.3, 900, 60, 0.6)),
        "shooter_core/reload": mixed(
            click, after(0.25, noise(0.12, 0.1, 0.5, 0.5)), after(0.5, click)
        ),
        "shooter_core/swing": noise(0.18, 0.03, 0.4, decay=1.5),
        "shooter_core/hit": mixed(tone(0.07, 1150, 800), noise(0.05, 0.3, 0.1, 0.5)),
        "shooter_core/impact": noise(0.06, 0.5, 0.1),
        "shooter_core/eliminated": mixed(tone(0.45, 330, 55), noise(0.3, 0.4, 0.03, 0.7)),
        "shooter_core/pickup": notes(0.07, 0.18, 660, 990),
        "shooter_core/spawn": tone(0.35, 260, 780, decay=2),
        "shooter_core/capture": notes(0.1, 0.35, 523, 659, 784),
        "shooter_core/horn": mixed(*(tone(0.9, pitch, decay=2.5) for pitch in (196, 294, 392))),
        "shooter_dash/dash": noise(0.22, 0.35, 0.02, decay=2.5),
        "shooter_grenades/throw": mixed(click, noise(0.2, 0.04, 0.2, 0.5, 2)),
        "shooter_grenades/bounce": tone(0.07, 520, 430, decay=6),
        "shooter_grenades/blast": mixed(noise(0.9, 0.35, 0.008), tone(0.6, 90, 30)),
        "parry/parry": mixed(tone(0.4, 1320), tone(0.4, 1870, loud=0.6), click),
        "parry/launcher": mixed(tone(0.3, 160, 520), noise(0.2, 0.1, 0.02, 0.4)),
        "keycards/open": mixed(notes(0.09, 0.14, 880, 1175), after(0.2, noise(0.3, 0.03, 0.15))),
    }
