"""How a game's face shows in the window: its title, icon, colours and backdrop."""

from __future__ import annotations

from pathlib import Path

import pygame

from gamefeatures import Face, GameFeaturesError, read_bytes
from gamefeatures_display.assets import Assets
from gamefeatures_display.drawing.image_files import pixels_of
from gamefeatures_display.drawing.theme import backdrop, palette
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors

_ICON = 64


class Outfit:
    """The face that the window wears. A picture that cannot be read is named, and left out."""

    def __init__(self, assets: Assets, errors: MediaErrors) -> None:
        self._assets, self._errors = assets, errors
        self.wear(Face())

    def wear(self, face: Face) -> None:
        self._face = face
        self._backdrop: pygame.Surface | None = None
        palette.use(face.colours)
        pygame.display.set_caption(face.title.replace("\0", " ") or "gamefeatures")
        icon = self._picture(face.icon) or backdrop((_ICON, _ICON))
        pygame.display.set_icon(pygame.transform.smoothscale(icon, (_ICON, _ICON)))

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        """Fill the window with the backdrop, cut to its shape."""
        if self._backdrop is None or self._backdrop.size != surface.size:
            self._backdrop = backdrop(surface.size)
            if picture := self._picture(self._face.backdrop):
                part = picture.subsurface(surface.get_rect().fit(picture.get_rect()))
                self._backdrop.blit(pygame.transform.smoothscale(part, surface.size))
        surface.blit(self._backdrop)

    def _picture(self, file: str | Path) -> pygame.Surface | None:
        try:
            if file:
                data = read_bytes(file) if isinstance(file, Path) else self._assets.read(file)
                return pixels_of(data)
        except (GameFeaturesError, OSError, *BAD_VALUE) as error:
            self._errors.note(f"The picture {self._assets.label(str(file))} cannot be drawn", error)
        return None
