"""The image files of one map, as they are now."""

import warnings
from io import BytesIO
from typing import NamedTuple

import imagesize

from gamefeatures import DataError, read_bytes
from gamefeatures_tiled import model
from gamefeatures_tiled.sources import Source
from gamefeatures_topdown import ImageFile

Size = tuple[int, int]

_RARE_FORMATS = ("QOI", "PCX", "ICO", "XPM", "TGA")


class Picture(NamedTuple):
    """A part of an image: its left, top, width and height."""

    image: ImageFile
    source: tuple[int, int, int, int]


class Images:
    """A cache of the sizes of a map's images, so that each file is read once."""

    def __init__(self) -> None:
        self._sizes: dict[str, Size] = {}

    def whole(self, owner: model.Pictured, source: Source, place: str) -> Picture:
        """Return all of the image that something in the file `source` names."""
        image = source.image(owner.image, place)
        if (key := str(image.file)) not in self._sizes:
            data = read_bytes(image.file, f'{place}: the image "{owner.image}"')
            self._sizes[key] = _size_of(data)
        width, height = map(round, self._sizes[key])
        if min(width, height) <= 0:
            # It cannot be drawn either. Its size at the last save is all that is known.
            width, height = owner.imagewidth, owner.imageheight
        if not (0 < width < 2**31 and 0 < height < 2**31):
            raise DataError(f'{place}: the size of "{image}" cannot be read. Save it as a PNG.')
        return Picture(image, (0, 0, width, height))


def _size_of(data: bytes) -> Size:
    """Return a picture's size, which is not positive if it is unknown."""
    size: Size = imagesize.get(BytesIO(data), exif_rotation=False)
    if min(size) > 0:
        return size
    from PIL import Image  # It is slow to import, and few maps need it.

    try:
        with warnings.catch_warnings(action="ignore"):  # Of a large picture.
            return Image.open(BytesIO(data), formats=_RARE_FORMATS).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return size
