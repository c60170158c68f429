"""Soft and glowing shapes. Each takes its `strength` from 0 to 1."""

from __future__ import annotations

import pygame

from gamefeatures_display.drawing.cache import Cache
from gamefeatures_display.drawing.pictures import pixels_in
from gamefeatures_topdown import Vec

_LEVELS = 8
_LARGEST = 600


class Lights:
    """The pictures of soft and glowing shapes, made on first use."""

    def __init__(self) -> None:
        self._made: Cache[pygame.Surface] = Cache(6_000_000, pixels_in)
        self._falloff = pygame.Surface((64, 64), pygame.SRCALPHA)
        for x in range(64):
            for y in range(64):
                left = max(0.0, 1 - pygame.Vector2(x - 31.5, y - 31.5).length() / 32)
                glare, cover = round(255 * left * left), round(255 * min(1.0, 2.2 * left))
                self._falloff.set_at((x, y), (glare, glare, glare, cover))

    def flash(
        self, surface: pygame.Surface, colour: str, at: Vec, radius: float, strength: float
    ) -> None:
        size, level = min(_LARGEST, round(radius)), round(strength * _LEVELS)

        def make() -> pygame.Surface:
            light = pygame.transform.smoothscale(self._falloff, (2 * size, 2 * size)).convert()
            light.fill(_dimmed(colour, level / _LEVELS), special_flags=pygame.BLEND_RGB_MULT)
            return light

        light = self._made.get(("flash", colour, size, level), make)
        surface.blit(light, (at[0] - size, at[1] - size), special_flags=pygame.BLEND_RGB_ADD)

    def puff(
        self, surface: pygame.Surface, colour: str, at: Vec, radius: float, strength: float
    ) -> None:
        size, level = max(1, min(_LARGEST, round(radius))), round(strength * 2 * _LEVELS)

        def make() -> pygame.Surface:
            puff = pygame.transform.smoothscale(self._falloff, (2 * size, 2 * size))
            puff.fill((0, 0, 0, 255 * level // (2 * _LEVELS)), special_flags=pygame.BLEND_RGBA_MULT)
            puff.fill(colour, special_flags=pygame.BLEND_RGB_ADD)
            return puff

        surface.blit(
            self._made.get(("puff", colour, size, level), make), (at[0] - size, at[1] - size)
        )

    def ring(
        self, surface: pygame.Surface, colour: str, at: Vec, radius: float, strength: float
    ) -> None:
        pygame.draw.circle(
            surface, colour, at, min(2 * _LARGEST, radius), max(1, round(4 * strength))
        )

    def beam(
        self,
        surface: pygame.Surface,
        colour: str,
        start: Vec,
        end: Vec,
        width: float,
        strength: float,
    ) -> None:
        """Draw a streak whose tail runs after its head."""
        head = pygame.Vector2(end)
        tail = head.lerp(start, strength)
        if tail != head:
            across = (head - tail).rotate(90).normalize() * width * (0.2 + 0.3 * strength)
            pygame.draw.polygon(surface, colour, (tail, head + across, head - across))
            pygame.draw.aalines(surface, colour, False, (head + across, tail, head - across))

    def vignette(self, surface: pygame.Surface, colour: str, strength: float) -> None:
        (width, height), level = surface.size, round(strength * _LEVELS)
        depth = max(1, height // 9)

        def edge(turn: int, size: tuple[int, int]) -> pygame.Surface:
            ramp = pygame.Surface((1, depth)).convert()
            for y in range(depth):
                ramp.set_at((0, y), _dimmed(colour, 0.5 * level / _LEVELS * (1 - y / depth) ** 2))
            return pygame.transform.scale(pygame.transform.rotate(ramp, turn), size)

        for turn, at in (
            (0, (0, 0)),
            (180, (0, height - depth)),
            (90, (0, 0)),
            (270, (width - depth, 0)),
        ):
            size = (depth, height) if turn % 180 else (width, depth)
            strip = self._made.get((turn, size, colour, level), lambda: edge(turn, size))  # noqa: B023
            surface.blit(strip, at, special_flags=pygame.BLEND_RGB_ADD)


def _dimmed(colour: str, strength: float) -> pygame.Color:
    return pygame.Color("#000000").lerp(colour, strength)
