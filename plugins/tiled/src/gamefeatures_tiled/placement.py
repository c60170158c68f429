"""Where Tiled draws a tile: in a cell, or as an object."""

from gamefeatures_tiled import model
from gamefeatures_tiled.outlines import Transform, placing
from gamefeatures_tiled.tilesets import Tile
from gamefeatures_topdown import Vec


def in_cell(tile: Tile, cell_size: Vec) -> tuple[Vec, Vec]:
    """Return a tile's size in a layer, and its offset from the cell's bottom left corner."""
    data, natural = tile.tileset.data, tile.size
    room = cell_size if data.tilerendersize == "grid" else natural
    size = fitted(tile, room)
    x = data.tileoffset.x * size[0] / natural[0] + (room[0] - size[0]) / 2
    y = data.tileoffset.y * size[1] / natural[1] - (room[1] - size[1]) / 2
    return size, (x, y)


def fitted(tile: Tile, room: Vec) -> Vec:
    """Return the size at which a tile is drawn to fill `room`."""
    if tile.tileset.data.fillmode != "preserve-aspect-fit":
        return float(room[0]), float(room[1])
    width, height = tile.size
    scale = min(room[0] / width, room[1] / height)
    return width * scale, height * scale


def onto_cell(tile: Tile, gid: int, cell_size: Vec) -> Transform:
    """Return what takes a point of a tile's image to its place from the cell's top left corner."""
    natural = tile.size
    (width, height), offset = in_cell(tile, cell_size)
    if gid & model.TRANSPOSE:
        width, height = height, width

    def transform(point: Vec) -> Vec:
        u, v = point[0] / natural[0], point[1] / natural[1]
        if gid & model.TRANSPOSE:
            u, v = v, u
        u, v = 1 - u if gid & model.FLIP_X else u, 1 - v if gid & model.FLIP_Y else v
        return offset[0] + u * width, offset[1] + cell_size[1] + (v - 1) * height

    return transform


def onto_object(tile: Tile, item: model.Object) -> Transform:
    """Return what takes a point of a tile's image to its place in the object's layer."""
    data, natural, place = tile.tileset.data, tile.size, placing(item)
    width, height = fitted(tile, (item.width, item.height))
    alignment = "bottomleft" if data.objectalignment == "unspecified" else data.objectalignment
    across = 0.0 if "left" in alignment else 1.0 if "right" in alignment else 0.5
    down = 0.0 if "top" in alignment else 1.0 if "bottom" in alignment else 0.5
    x = (0.5 - across) * item.width + data.tileoffset.x * width / natural[0]
    y = (0.5 - down) * item.height + data.tileoffset.y * height / natural[1]
    width *= -1 if item.gid & model.FLIP_X else 1
    height *= -1 if item.gid & model.FLIP_Y else 1
    return lambda point: place(
        (x + (point[0] / natural[0] - 0.5) * width, y + (point[1] / natural[1] - 0.5) * height)
    )
