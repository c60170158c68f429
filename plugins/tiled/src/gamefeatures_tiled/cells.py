"""A tile layer's data, in each of its encodings."""

from __future__ import annotations

import base64
import re
import sys
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_topdown import Chunk

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Read in parts, since a whole layer as Python objects would be tens of times its size.
_CSV_PART = re.compile(r".{1,65536}[^,\s]*", re.DOTALL)


def written_chunks(layer: model.Layer, infinite: bool, place: str) -> tuple[model.Chunk, ...]:
    """Return a layer's data as chunks, still encoded. A finite layer is one chunk."""
    empty = not (layer.data.strip() if isinstance(layer.data, str) else layer.data)
    if layer.chunks or (infinite and empty):
        return layer.chunks
    if layer.data is None:
        raise DataError(f"{place}: it has no data.")
    return (model.Chunk(width=layer.width, height=layer.height, data=layer.data),)


def decode(chunk: model.Chunk, layer: model.Layer, place: str) -> Chunk:
    if layer.chunks:
        place = f"{place}, chunk at {chunk.x}, {chunk.y}"
    size = 4 * chunk.width * chunk.height
    try:
        if isinstance(chunk.data, list):
            data = _packed(chunk.data)
        elif layer.encoding == "base64":
            data = base64.b64decode("".join(chunk.data.split()), validate=True)
            data = _unpacked(data, layer.compression, size + 1)
        else:
            parts = (part[0].replace(",", " ").split() for part in _CSV_PART.finditer(chunk.data))
            data = b"".join(_packed(map(int, part)) for part in parts)
    except (ValueError, OverflowError, zlib.error, zstd.ZstdError) as error:
        form = layer.compression or layer.encoding or "csv"
        raise DataError(f"{place}: its {form} data is damaged: {error}.") from None
    if len(data) != size:
        found = "more" if len(data) > size else f"only {len(data) // 4}"
        raise DataError(
            f"{place}: it is {chunk.width} by {chunk.height} cells, but its data holds {found}."
        )
    return Chunk(chunk.x, chunk.y, chunk.width, chunk.height, data)


def gids(chunk: Chunk) -> Sequence[int]:
    return _swapped(array("I", chunk.data))


def marks(chunk: Chunk, mark: Callable[[int], int]) -> bytes:
    """Return a byte for each cell. `mark` is asked once for each gid, flips and all."""
    numbers = gids(chunk)
    return bytes(map({gid: mark(gid) for gid in set(numbers)}.__getitem__, numbers))


def filled(chunk: Chunk) -> bytes:
    """Return 1 for each cell that has a tile, and 0 for the others."""
    return marks(chunk, lambda gid: gid & model.ID_BITS > 0)


def used_part(chunk: Chunk) -> tuple[int, int, int, int] | None:
    """Return the left, top, right and bottom of the cells that have a tile, if any do."""
    cells, width = filled(chunk), chunk.columns
    if 1 not in cells:
        return None
    # Whichever way is shorter is the one to loop over.
    if width <= chunk.rows:
        columns = [column for column in range(width) if 1 in cells[column::width]]
    else:
        rows = (cells[start : start + width] for start in range(0, len(cells), width))
        columns = [end for row in rows if 1 in row for end in (row.find(1), row.rfind(1))]
    top, bottom = cells.find(1) // width, cells.rfind(1) // width + 1
    left, right = min(columns), max(columns) + 1
    return chunk.column + left, chunk.row + top, chunk.column + right, chunk.row + bottom


def _packed(numbers: Iterable[int]) -> bytes:
    return _swapped(array("I", numbers)).tobytes()


def _swapped(numbers: array[int]) -> array[int]:
    """Convert between little-endian and this machine's order."""
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def _unpacked(data: bytes, compression: str, limit: int) -> bytes:
    if not compression:
        return data
    # With 32 added, zlib takes either its own header or gzip's.
    stream = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(32 + 15)
    unpacked = stream.decompress(data, limit)
    if len(unpacked) < limit and not stream.eof:
        raise ValueError("it ends too soon")
    return unpacked
