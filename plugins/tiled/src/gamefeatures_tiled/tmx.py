"""Tiled's XML, rearranged into the form of its JSON. Nothing is checked here."""

from typing import Any
from xml.etree.ElementTree import Element

Table = dict[str, Any]

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


def table_of(root: Element) -> Table:
    table = _common(root)
    if root.tag == "map":
        table["tilesets"] = [_tileset(each) for each in root.findall("tileset")]
        table["layers"] = _layers(root)
    elif root.tag == "tileset":
        table = _tileset(root)
    elif root.tag == "template":
        if (tileset := root.find("tileset")) is not None:
            table["tileset"] = _tileset(tileset)
        if (item := root.find("object")) is not None:
            table["object"] = _object(item)
    return table | {"type": root.tag}


def _common(element: Element) -> Table:
    table: Table = dict(element.attrib)
    if len(element):
        table["properties"] = _properties(element)
        if (image := element.find("image")) is not None:
            table["image"] = image.get("source", "")
            table["imagewidth"] = image.get("width", 0)
            table["imageheight"] = image.get("height", 0)
            table["transparentcolor"] = image.get("trans", "")
    return table


def _properties(element: Element) -> list[Table]:
    return [_property(each) for group in element.findall("properties") for each in group]


def _property(element: Element) -> Table:
    table: Table = {"name": element.get("name"), "type": element.get("type", "string")}
    if table["type"] == "class":
        table["members"] = _properties(element)
    elif table["type"] == "list":
        table["value"] = [_property(each) for each in element.findall("item")]
    else:
        # Text of several lines is the element's content.
        table["value"] = element.get("value", element.text or "")
    return table


def _tileset(element: Element) -> Table:
    table = _common(element)
    if (offset := element.find("tileoffset")) is not None:
        table["tileoffset"] = offset.attrib
    table["tiles"] = [_tile(each) for each in element.findall("tile")]
    return table


def _tile(element: Element) -> Table:
    table = _common(element)
    if (shapes := element.find("objectgroup")) is not None:
        table["objectgroup"] = _layer(shapes)
    if (animation := element.find("animation")) is not None:
        table["animation"] = [frame.attrib for frame in animation]
    return table


def _layers(parent: Element) -> list[Table]:
    return [_layer(each) for each in parent if each.tag in _LAYER_TYPES]


def _layer(element: Element) -> Table:
    table = _common(element) | {"type": _LAYER_TYPES[element.tag]}
    table["layers"] = _layers(element)
    table["objects"] = [_object(each) for each in element.findall("object")]
    if (data := element.find("data")) is not None:
        table["encoding"] = encoding = data.get("encoding", "")
        table["compression"] = data.get("compression", "")
        if chunks := data.findall("chunk"):
            table["chunks"] = [each.attrib | {"data": _cells(each, encoding)} for each in chunks]
        else:
            table["data"] = _cells(data, encoding)
    return table


def _cells(element: Element, encoding: str) -> str | list[str]:
    if encoding:
        return element.text or ""
    return [tile.get("gid", "0") for tile in element.findall("tile")]


def _object(element: Element) -> Table:
    table = _common(element)
    for child in element:
        if child.tag in ("ellipse", "capsule", "point"):
            table[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            table[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif child.tag == "text":
            table["text"] = {"text": child.text or ""}
    return table
