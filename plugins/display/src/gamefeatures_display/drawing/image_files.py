"""From an image file's bytes to its size and its pixels."""

from __future__ import annotations

import io
import math
import re
import warnings
from xml.etree.ElementTree import ParseError, iterparse

import pygame
from PIL import Image

_MOST_PIXELS = 8192 * 8192
_LIMIT = f"the limit is {_MOST_PIXELS:,} pixels"
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "QOI", "PPM", "PCX", "ICO", "XPM", "TGA")
"""Those that pygame can draw, and Pillow can measure."""
_SVG_UNITS = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 4 / 3, "pc": 16}


def size_of(data: bytes) -> tuple[int, int]:
    """Read only the header, since a small file can unpack to gigabytes. Or raise a ValueError."""
    return _header(data)[1]


def pixels_of(data: bytes) -> pygame.Surface:
    kind, size = _header(data)
    if kind == "SVG":
        return pygame.image.load_sized_svg(io.BytesIO(data), size).convert_alpha()
    # TGA has no signature, so pygame tries it only when told to, and before all others.
    return pygame.image.load(io.BytesIO(data), "a.tga" if kind == "TGA" else "").convert_alpha()


def _header(data: bytes) -> tuple[str | None, tuple[int, int]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow has a limit of its own.
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        kind, (width, height) = picture.format, picture.size
    except Image.DecompressionBombError:
        raise ValueError(f"it is too large, and {_LIMIT}") from None
    except OSError:
        kind, (width, height) = "SVG", _svg_size(data)
    if width * height > _MOST_PIXELS:
        raise ValueError(f"it is {width} by {height}, and {_LIMIT}")
    return kind, (width, height)


def _svg_size(data: bytes) -> tuple[int, int]:
    try:
        _, root = next(iterparse(io.BytesIO(data), ["start"]))
    except ParseError:
        raise ValueError(f"it is damaged, or is none of SVG, {', '.join(_FORMATS)}") from None
    box = root.get("viewBox", "0 0 0 0").replace(",", " ").split()

    def side(name: str, otherwise: str) -> int:
        length = re.fullmatch(rf"([\d.]+)({'|'.join(_SVG_UNITS)})", root.get(name, "").strip())
        pixels = float(length[1]) * _SVG_UNITS[length[2]] if length else float(otherwise)
        if pixels <= 0:
            raise ValueError(f"it states no {name}")
        return math.ceil(pixels)

    return side("width", box[2]), side("height", box[3])
