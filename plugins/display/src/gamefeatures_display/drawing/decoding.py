"""From an image file's bytes to pixels, unless there would be too many."""

from __future__ import annotations

import contextlib
import io
import re
import struct

import pygame

_MOST_PIXELS = 8192 * 8192
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff]")


def decoded(data: bytes, name: str) -> pygame.Surface:
    """Raise a ValueError or a pygame.error for what is no picture, or too large a one."""
    # pygame has no limit, and a small file can claim gigabytes.
    with contextlib.suppress(struct.error):
        if size := _claimed_size(data):
            _check(*size)
    ending = re.search(r"\.[A-Za-z]+$", name)  # Some formats are known by nothing else.
    picture = pygame.image.load(io.BytesIO(data), f"picture{ending[0] if ending else ''}")
    _check(*picture.size)
    return picture.convert_alpha()


def _check(width: int, height: int) -> None:
    if not 0 < abs(width * height) <= _MOST_PIXELS:
        raise ValueError(f"it is {width} by {height}, and the limit is {_MOST_PIXELS:,} pixels")


def _claimed_size(data: bytes) -> tuple[int, ...] | None:
    if data.startswith(b"\x89PNG"):
        return struct.unpack_from(">II", data, 16)
    if data.startswith(b"GIF8"):
        return struct.unpack_from("<HH", data, 6)
    if data.startswith(b"BM"):
        return struct.unpack_from("<HH" if data[14:15] == b"\x0c" else "<ii", data, 18)
    at = 2 if data.startswith(b"\xff\xd8") else len(data)
    while marker := _JPEG_MARKER.search(data, at):
        if marker[0][1] in _JPEG_FRAMES:
            return struct.unpack_from(">HH", data, marker.end() + 3)[::-1]
        at = marker.end() + struct.unpack_from(">H", data, marker.end())[0]
    return None
