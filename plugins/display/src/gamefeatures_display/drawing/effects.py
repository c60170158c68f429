"""Looks in motion: particles, glows, numbers, and the flashes of a hit."""

from __future__ import annotations

import math
from random import Random
from typing import NamedTuple

import pygame

from gamefeatures import Cue
from gamefeatures_display.drawing.lights import Lights
from gamefeatures_display.drawing.scene import Scene
from gamefeatures_display.drawing.typesetter import Typesetter
from gamefeatures_display.drawing.view import View
from gamefeatures_topdown import Glow, Look, LookShown, Vec

_MOST_SPECKS = 1500
_REPEAT_SECONDS = 1 / 30
_BLINK_SECONDS, _NUMBER_SECONDS, _VIGNETTE_SECONDS = 0.08, 0.7, 0.35
_SUM_SECONDS = 0.3
"""Numbers on one actor that follow each other within this time are added up."""


class _Speck(NamedTuple):
    """One particle."""

    born: float
    seconds: float
    start: Vec
    way: Vec
    """How far it gets in its whole life."""
    size: float
    colour: str
    shape: str


class _Shining(NamedTuple):
    """One glow that is being shown."""

    born: float
    glow: Glow
    size: float
    start: Vec
    end: Vec


class _Number(NamedTuple):
    """One number that floats over an actor, such as damage."""

    born: float
    value: float
    colour: str
    at: Vec
    actor_id: int


class Effects:
    """The looks that are playing. Their own chance and clock keep them out of the game."""

    def __init__(self, view: View, typesetter: Typesetter) -> None:
        self._view, self._typesetter, self._lights = view, typesetter, Lights()
        self._random, self._now = Random(0), 0.0
        self.clear()

    def clear(self) -> None:
        self.blinking: dict[int, float] = {}
        self._specks: list[_Speck] = []
        self._glows: list[_Shining] = []
        self._numbers: list[_Number] = []
        self._lasting: dict[tuple[int, str], Look] = {}
        self._vignette = -math.inf, ""
        self._repeat_at = 0.0

    def start(self, event: LookShown, own_pawn: int | None, shaking: float) -> None:
        look, cue, now, view = event.look, event.cue, self._now, self._view
        if cue.phase == "ended":
            self._lasting.pop((cue.actor_id, cue.tag), None)
        if cue.phase == "ended" or cue.position is None:
            return
        if cue.phase == "started":
            self._lasting[cue.actor_id, cue.tag] = look
        start, end = _ends(cue, look.inset)
        left, top, right, bottom = view.bounds(margin=160)
        xs, ys = sorted((start[0], end[0])), sorted((start[1], end[1]))
        if xs[1] < left or xs[0] > right or ys[1] < top or ys[0] > bottom:
            return
        self._burst(look, start, end)
        for glow in look.glows:
            size = cue.amounts.get("radius", glow.size) if glow.shape == "ring" else glow.size
            at = start if glow.at == "start" else end
            shining = _Shining(
                now, glow, size, *((start, end) if glow.shape == "beam" else (at, at))
            )
            if shining not in self._glows:
                self._glows.append(shining)
        if look.number in cue.amounts:
            self._count(cue, look, end)
        if look.blink:
            self.blinking[cue.actor_id] = now + _BLINK_SECONDS
        if look.vignette and cue.actor_id == own_pawn:
            self._vignette = now, look.colour
        nearness = 1 / (1 + (math.dist(cue.position[:2], view.centre) / 200) ** 2)
        view.shake = max(view.shake, look.shake * shaking * nearness)

    def advance(self, scene: Scene, seconds: float) -> None:
        now = self._now = self._now + seconds
        self._specks = [e for e in self._specks[-_MOST_SPECKS:] if now - e.born < e.seconds]
        self._glows = [each for each in self._glows if now - each.born < each.glow.seconds]
        self._numbers = [each for each in self._numbers if now - each.born < _NUMBER_SECONDS]
        self.blinking = {key: until for key, until in self.blinking.items() if until > now}
        if now >= self._repeat_at:
            self._repeat_at = now + _REPEAT_SECONDS
            for key, look in list(self._lasting.items()):
                if actor := scene.world.actor(key[0]):
                    self._burst(look, scene.position(actor), scene.position(actor))
                else:
                    del self._lasting[key]

    def draw(self, surface: pygame.Surface) -> None:
        view, lights, now = self._view, self._lights, self._now
        zoom, (left, top) = view.zoom, view.origin
        for born, seconds, (x, y), (dx, dy), size, colour, shape in self._specks:
            life = 1 - (now - born) / seconds
            gone = 1 - life * life
            x, y = left + (x + dx * gone) * zoom, top + (y + dy * gone) * zoom
            if shape == "spark":
                tail = x - dx * life * 0.2 * zoom, y - dy * life * 0.2 * zoom
                pygame.draw.line(surface, colour, tail, (x, y), max(1, round(size * zoom * life)))
            elif shape == "dot":
                lights.puff(surface, colour, (x, y), size * zoom * (0.4 + life), 1.0)
            else:
                lights.puff(surface, colour, (x, y), size * zoom * (1.6 - 0.6 * life), 0.6 * life)
        for born, glow, size, start, end in self._glows:
            life = 1 - (now - born) / glow.seconds
            at = view.on_screen(end)
            if glow.shape == "flash":
                lights.flash(surface, glow.colour, at, size * zoom, life)
            elif glow.shape == "ring":
                lights.ring(
                    surface, glow.colour, at, size * zoom * (1 - 0.7 * life**3), life * zoom
                )
            else:
                lights.beam(surface, glow.colour, view.on_screen(start), at, size * zoom, life)
        for born, value, colour, at, _ in self._numbers:
            age, (x, y) = (now - born) / _NUMBER_SECONDS, view.on_screen(at)
            text = self._typesetter.line(f"{value:.0f}", 26 if age < 0.1 else 20, colour)
            surface.blit(text, (x + 22 * zoom, y - (14 + 26 * age) * zoom - text.height / 2))
        if (life := 1 - (now - self._vignette[0]) / _VIGNETTE_SECONDS) > 0:
            lights.vignette(surface, self._vignette[1], life)

    def _burst(self, look: Look, start: Vec, end: Vec) -> None:
        random, heading = self._random, math.atan2(end[1] - start[1], end[0] - start[0])
        for burst in look.particles:
            at = start if burst.at == "start" else end
            for _ in range(burst.count):
                angle = heading + math.radians(
                    burst.direction + (random.random() - 0.5) * burst.spread
                )
                seconds = burst.seconds * random.uniform(0.6, 1)
                far = burst.speed * random.uniform(0.3, 1) * seconds / 2
                way, colour = (
                    (far * math.cos(angle), far * math.sin(angle)),
                    random.choice(burst.colours),
                )
                self._specks.append(
                    _Speck(self._now, seconds, at, way, burst.size, colour, burst.shape)
                )

    def _count(self, cue: Cue, look: Look, at: Vec) -> None:
        value = cue.amounts[look.number]
        for each in self._numbers:
            same = (each.actor_id, each.colour) == (cue.actor_id, look.colour)
            if same and self._now - each.born < _SUM_SECONDS:
                value += each.value
                self._numbers.remove(each)
                break
        self._numbers.append(_Number(self._now, value, look.colour, at, cue.actor_id))


def _ends(cue: Cue, inset: float) -> tuple[Vec, Vec]:
    here = pygame.Vector2((cue.position or (0, 0))[:2])
    if "x" in cue.amounts and "y" in cue.amounts:
        start, end = here, pygame.Vector2(cue.amounts["x"], cue.amounts["y"])
    else:
        start, end = pygame.Vector2((cue.source_position or here)[:2]), here
    # It stops short of the end, or the way from one to the other would be lost.
    start = start.move_towards(end, max(0.0, min(inset, start.distance_to(end) - 0.1)))
    return (start.x, start.y), (end.x, end.y)
