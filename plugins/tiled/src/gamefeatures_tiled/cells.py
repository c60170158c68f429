"""A tile layer's data, in each of its encodings."""

import base64
import struct
import sys
import zlib

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_topdown import Chunk

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_CELLS = 2**24
"""In all of one map's layers. It bounds what a small compressed file can unpack to."""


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
            data = struct.pack(f"<{len(chunk.data)}I", *chunk.data)
        elif layer.encoding == "base64":
            data = base64.b64decode("".join(chunk.data.split()), validate=True)
            data = _unpacked(data, layer.compression, size + 1)
        else:
            numbers = chunk.data.replace(",", " ").split()
            data = struct.pack(f"<{len(numbers)}I", *map(int, numbers))
    except (ValueError, struct.error, zlib.error, zstd.ZstdError) as error:
        form = layer.compression or layer.encoding or "csv"
        raise DataError(f"{place}: its {form} data is damaged: {error}.") from None
    if len(data) != size:
        found = "more" if len(data) > size else f"only {len(data) // 4}"
        raise DataError(
            f"{place}: it is {chunk.width} by {chunk.height} cells, but its data holds {found}."
        )
    return Chunk(chunk.x, chunk.y, chunk.width, chunk.height, data)


def gids(chunk: Chunk) -> tuple[int, ...]:
    return struct.unpack(f"<{len(chunk.data) // 4}I", chunk.data)


def _unpacked(data: bytes, compression: str, limit: int) -> bytes:
    if not compression:
        return data
    # With 32 added, zlib takes either its own header or gzip's.
    stream = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(32 + 15)
    unpacked = stream.decompress(data, limit)
    if len(unpacked) < limit and not stream.eof:
        raise ValueError("it ends too soon")
    return unpacked
