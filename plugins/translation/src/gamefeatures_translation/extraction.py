"""Finds the text in a feature's code, manifest and data files. It imports nothing of it."""

from __future__ import annotations

import ast
import tomllib
from collections.abc import Collection, Iterator
from importlib.resources.abc import Traversable
from typing import NamedTuple

from gamefeatures import DataError, Engine, Feature, read_bytes, read_text

KEYS = ("description", "label", "name", "text", "title")
"""The keys of data files whose values are taken to be text."""

_CALLS = ("tr", "translatable")
_NOT_THE_GAMES = ("docs", "examples", "locale", "tags", "tests", "__pycache__")


class Found(NamedTuple):
    """One use of a text."""

    path: str
    text: str
    plural: str = ""
    context: str = ""


def texts_of(engine: Engine, feature: Feature, keys: Collection[str] = ()) -> list[Found]:
    found: list[Found] = []
    for path, file in _files(feature.files):
        label = f"{feature.name}/{path}"
        try:
            if path.endswith(".py"):
                found += _in_code(ast.parse(read_bytes(file, label)), path)
            elif path.lower() == "feature.toml":
                found += _in_manifest(tomllib.loads(read_text(file, label)), path, {*KEYS, *keys})
            elif path.lower().endswith(".toml") and "/" in path:
                found += _in_data(tomllib.loads(read_text(file, label)), path, {*KEYS, *keys})
        except (SyntaxError, ValueError, RecursionError) as error:
            raise DataError(f"{label} cannot be read: {error}.") from None
    for tag, description in feature.tags.items():  # The screen of keys shows these.
        if tag.casefold().startswith("input."):
            found.append(Found("feature.toml", description.removesuffix(".")))
    # A map's title may be in a plugin's format. Menus call what has none by its file's name.
    known = {each.text for each in found}
    maps = engine.maps(of=feature.name)
    for kind, listings in (("maps", maps), ("experiences", engine.experiences())):
        for each in listings:
            owner, _, name = each.id.lstrip("/").partition("/")
            if owner == feature.name and each.title not in known - {""}:
                title = each.title or _as_words(name.rpartition("/")[2])
                found.append(Found(f"{kind}/{name}", title))
    return [each for each in found if each.text.strip()]


def _files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    for file in sorted(folder.iterdir(), key=lambda each: each.name):
        if file.name.startswith(".") or (not prefix and file.name in _NOT_THE_GAMES):
            continue
        if file.is_dir():
            yield from _files(file, f"{prefix}{file.name}/")
        else:
            yield prefix + file.name, file


def _in_code(module: ast.Module, path: str) -> Iterator[Found]:
    """Babel's own extractor would take the `name="Ada"` of a call for its plural."""
    calls = (each for each in ast.walk(module) if isinstance(each, ast.Call))
    for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset)):
        if getattr(call.func, "attr", getattr(call.func, "id", "")) in _CALLS and call.args:
            context = next((_literal(e.value) for e in call.keywords if e.arg == "context"), "")
            first, plural = call.args[0], _literal(call.args[1]) if call.args[1:] else ""
            for each in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
                yield Found(path, _literal(each), plural, context)


def _literal(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _in_manifest(table: dict[str, object], path: str, keys: Collection[str]) -> Iterator[Found]:
    shown = {key: table.get(key) for key in ("title", "description", "actions", "patches")}
    yield from _in_data(shown, path, keys)
    if isinstance(offers := table.get("offers"), dict):
        for offer in offers.values():
            yield from _in_data(offer, path, ["label"], "label")


def _in_data(value: object, path: str, keys: Collection[str], key: str = "") -> Iterator[Found]:
    if isinstance(value, str) and key in keys:
        yield Found(path, value)
    elif isinstance(value, list):
        for item in value:
            yield from _in_data(item, path, keys, key)
    elif isinstance(value, dict):
        for inner, item in value.items():
            # What a patch adds to a list belongs to that list's key.
            yield from _in_data(item, path, keys, key if inner == "add" else inner)


def _as_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
