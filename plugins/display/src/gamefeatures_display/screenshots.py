"""Saving a frame as a picture, at no other file's cost."""

from __future__ import annotations

import io
from collections.abc import Iterable
from pathlib import Path

import pygame
from PIL import Image, ImageOps

from gamefeatures import DataError, Engine, write_atomically
from gamefeatures.files import check_replaceable
from gamefeatures_display.assets import folders_of

_THUMBNAIL = (384, 216)
_SIGNATURES = {".png": b"\x89PNG", ".jpg": b"\xff\xd8", ".jpeg": b"\xff\xd8", ".bmp": b"BM"}


def save_screenshot(surface: pygame.Surface, path: Path) -> None:
    _check_name(path)
    picture = io.BytesIO()
    pygame.image.save(surface, picture, f"screenshot{path.suffix.lower()}")
    write_atomically(path, picture.getvalue())


def thumbnail_of(surface: pygame.Surface) -> bytes:
    """Return the middle of a surface as a small PNG. Pillow lets other threads run meanwhile."""
    whole = Image.frombytes("RGB", surface.size, pygame.image.tobytes(surface, "RGB"))
    ImageOps.fit(whole, _THUMBNAIL, Image.Resampling.BOX).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def check_screenshot(path: Path, engine: Engine, inputs: Iterable[Path] = ()) -> None:
    """Raise a DataError unless `path` is free, or holds a picture that is no part of the game."""
    _check_name(path)
    signature, kind = _SIGNATURES[path.suffix.lower()], f"a {path.suffix} picture"
    check_replaceable(path, kind, lambda start: start.startswith(signature), inputs)
    # A short game reads few of a feature's pictures. But where the user works, screenshots lie too.
    for name, folder in folders_of(engine.features).items() if path.exists() else ():
        if path.resolve().is_relative_to(folder.resolve()) and not (
            path.resolve().parent == folder.resolve() == Path.cwd().resolve()
        ):
            raise DataError(
                f'{path} is a file of "{name}", and was left as it is. Write to another file.'
            )


def _check_name(path: Path) -> None:
    # For an ending that it does not know, pygame would write TGA and say nothing.
    if path.suffix.lower() not in _SIGNATURES:
        raise DataError(f"A screenshot's name ends in .png, .jpg or .bmp: {path}")
    if not path.parent.is_dir():
        raise DataError(f"There is no folder {path.parent} for the screenshot.")
