"""From a Tiled map to what the core plays."""

import logging
from collections.abc import Iterator

from gamefeatures import Component, DataError, MapData, MapObject
from gamefeatures_tiled import model
from gamefeatures_tiled.images import Picture
from gamefeatures_tiled.loading import Layer, TiledMap
from gamefeatures_tiled.names import name_key
from gamefeatures_tiled.objects import Object
from gamefeatures_tiled.outlines import Wall, outline_of, rectangle, shifting
from gamefeatures_tiled.placement import fitted, in_cell, onto_object
from gamefeatures_tiled.properties import check_spellings, colour, solidity, text_property
from gamefeatures_tiled.tilesets import Tile
from gamefeatures_tiled.walls import counted, layer_walls, tile_outlines
from gamefeatures_topdown import Collider, Sprite, TileLayer, Vec, clear_spot
from gamefeatures_topdown import Tile as LayerTile

log = logging.getLogger("gamefeatures")


def playable(tiled: TiledMap) -> MapData:
    if tiled.data.orientation != "orthogonal":
        raise DataError(
            f"{tiled.source} is {tiled.data.orientation}, and only orthogonal maps can be played: "
            "movement and collision work on a square grid seen from above. "
            "`gamefeatures show` can still list what it holds."
        )
    objects: list[MapObject] = []
    for order, layer in enumerate(tiled.layers, -len(tiled.layers)):
        if layer.data.type == "tilelayer":
            objects.append(_tile_layer(tiled, layer, order))
            solid = counted(tiled, layer_walls(tiled, layer), layer.place)
            objects += (_wall(wall, layer.where) for wall in solid)
        objects += _image_layer(tiled, layer, order)
        for item in _in_drawing_order(layer):
            objects += _object(tiled, layer, item, order)
    walls = (
        component.shape_at((each.position[0], each.position[1]))
        for each in objects
        for component in each.components
        if isinstance(component, Collider) and each.position
    )
    return MapData(
        title=text_property(tiled.properties, "title", str(tiled.source)),
        experience=text_property(tiled.properties, "experience", str(tiled.source)) or None,
        enable=("topdown",),
        free_spot=clear_spot(walls, tiled.bounds(), tiled.cell_size),
        objects=tuple(objects),
    )


def _wall(wall: Wall, where: str) -> MapObject:
    return MapObject(position=wall.position, components=(wall.collider,), where=where)


def _tile_layer(tiled: TiledMap, layer: Layer, order: int) -> MapObject:
    style, direction = layer.style, tiled.data.renderorder
    tiles = tuple(
        LayerTile(
            number, *picture, *in_cell(tile, tiled.cell_size), tile.tileset.transparent, tile.frames
        )
        for number, tile in layer.tiles.items()
        if (picture := tile.picture)
    )
    if blank := [tile for tile in layer.tiles.values() if tile.picture is None]:
        _say_blank(blank, layer.place)
    component = TileLayer(
        name=layer.data.name,
        cell_size=tiled.cell_size,
        chunks=layer.chunks,
        tiles=tiles,
        direction=(-1 if "left" in direction else 1, -1 if "up" in direction else 1),
        opacity=style.opacity,
        visible=style.visible,
        order=order,
        tint=style.tint,
        parallax=style.parallax,
    )
    return MapObject(
        name=layer.data.name,
        position=_drawn_at(tiled, layer, style.offset),
        components=(component,),
        where=layer.where,
    )


def _image_layer(tiled: TiledMap, layer: Layer, order: int) -> Iterator[MapObject]:
    if layer.picture is None:
        return
    data, (x, y) = layer.data, layer.style.offset
    width, height = layer.picture.source[2:]
    sprite = _sprite(layer, order, layer.picture)
    sprite.size = float(width), float(height)
    sprite.repeat = data.repeatx, data.repeaty
    sprite.transparent = colour(data.transparentcolor, layer.place)
    position = _drawn_at(tiled, layer, (x + width / 2, y + height / 2))
    yield MapObject(name=data.name, position=position, components=(sprite,), where=layer.where)


def _in_drawing_order(layer: Layer) -> list[Object]:
    """Sort the tile objects by y. The others are not drawn, and keep the file's order."""
    if layer.data.draworder == "index":
        return list(layer.objects)
    drawn = iter(sorted((each for each in layer.objects if each.tile), key=lambda o: o.data.y))
    return [next(drawn) if each.tile else each for each in layer.objects]


def _object(tiled: TiledMap, layer: Layer, item: Object, order: int) -> Iterator[MapObject]:
    data, tile, shift = item.data, item.tile, shifting(layer.style.offset)
    where = f"object {data.id}"
    place = f"{tiled.source}, {where}"
    is_wall = name_key(data.type) == "wall"
    template = "" if is_wall else data.type.strip()
    if template:
        check_spellings(item.properties, place)
    solid = solidity(item.properties, place, is_wall or layer.style.solid)
    components: list[Component] = []
    blockers = []
    if tile is None:
        outline = outline_of(data)
    else:
        transform = onto_object(tile, data)
        outline = rectangle(tile.size).through(transform)
        components += _tile_sprite(layer, order, data, tile, place)
        # A class decides how its actor collides: a pick-up must not leave a wall behind.
        if solid or (solid is None and not template):
            blockers = [each.through(transform) for each in tile_outlines(tiled, tile)]
    if solid and (template or not blockers):
        blockers = [outline]
    walls = [wall for each in blockers for wall in each.through(shift).walls()]
    outline = outline.through(shift)
    position = outline.box()[0]
    if components and not (template or walls):
        position = _drawn_at(tiled, layer, position)
    if len(walls) == 1 and walls[0].position == position:
        components.append(walls.pop().collider)
    shape = outline.shape()
    if template and (footprint := outline.footprint()):
        shape["footprint"] = footprint
    yield MapObject(
        id=data.id,
        template=template,
        name=data.name,
        position=position,
        properties={k: v for k, v in item.properties.items() if name_key(k) != "solid"},
        shape=shape,
        components=tuple(components),
        where=where,
    )
    yield from (_wall(wall, where) for wall in counted(tiled, walls, place))


def _tile_sprite(
    layer: Layer, order: int, data: model.Object, tile: Tile, place: str
) -> Iterator[Sprite]:
    if (picture := tile.picture) is None:
        _say_blank([tile], place)
    else:
        sprite = _sprite(layer, order, picture)
        sprite.size = fitted(tile, (data.width, data.height))
        sprite.flip_x, sprite.flip_y = bool(data.gid & model.FLIP_X), bool(data.gid & model.FLIP_Y)
        sprite.rotation = data.rotation
        sprite.opacity *= min(data.opacity, 1.0)
        sprite.visible &= data.visible
        sprite.transparent, sprite.frames = tile.tileset.transparent, tile.frames
        yield sprite


def _sprite(layer: Layer, order: int, picture: Picture) -> Sprite:
    style = layer.style
    return Sprite(
        *picture,
        opacity=style.opacity,
        visible=style.visible,
        order=order,
        tint=style.tint,
        parallax=style.parallax,
    )


def _drawn_at(tiled: TiledMap, layer: Layer, position: Vec) -> Vec:
    """Move a picture so that it lies as Tiled shows it when the view is on the parallax origin."""
    (x, y), (across, down), data = position, layer.style.parallax, tiled.data
    return x - data.parallaxoriginx * (1 - across), y - data.parallaxoriginy * (1 - down)


def _say_blank(tiles: list[Tile], place: str) -> None:
    more = f" Nor are {len(tiles) - 1:,} more." if tiles[1:] else ""
    log.warning("%s: %s has no image file, so it is not drawn.%s", place, tiles[0].place, more)
