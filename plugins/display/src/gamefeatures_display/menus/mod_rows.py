"""What the Mods screen shows of one mod. Its text and its icon are a stranger's."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from gamefeatures import Element, Feature, Game, GameFeaturesError, Image
from gamefeatures.modding import source_of
from gamefeatures_display.drawing.image_files import size_of
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.media_errors import BAD_VALUE
from gamefeatures_display.menus.page import clipped

_LARGEST_ICON_BYTES, _LARGEST_ICON_SIDE = 2**21, 1024
"""A page of larger ones would stall the window as it decoded them."""
_ICON = 48, 48
_SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">{}</svg>'


@dataclass(frozen=True)
class About:
    """The facts of a mod that no switch changes. Reading them takes a few files."""

    icon: Element
    byline: str = ""
    description: str = ""
    links: str = ""
    code: bool | None = None
    """Whether a player's mod can run any. None for a feature that came with the game."""


def about(game: Game, name: str) -> About:
    if name not in game.engine.features:
        return About(_plain_icon())
    feature = game.engine.features[name]
    made, mod = feature.credits, source_of(feature).mod
    version = "" if feature.version == "0" else feature.version
    authors = made.authors and game.tr("by {authors}", authors=", ".join(made.authors))
    return About(
        _icon(feature),
        clipped(f"{version} {authors or ''}", 1, 44),
        game.tr(feature.description),
        clipped(" · ".join(filter(None, (made.license, made.homepage))), 2),
        mod.has_code() if mod else None,
    )


def title_of(game: Game, name: str) -> str:
    features = game.engine.features
    return clipped(game.tr(features[name].title) if name in features else name, 1, 36) or name


def why_skipped(game: Game, name: str, reason: str) -> str:
    """Put the commonest reason in the player's words. The others name a file, for its maker."""
    features = game.engine.features
    required = features[name].requires if name in features else []
    if absent := [each for each in required if each not in features]:
        return game.tr(
            "It needs {names}, which is not installed.",
            "It needs {names}, which are not installed.",
            names=", ".join(absent),
            n=len(absent),
        )
    return reason


def rule(width: int) -> Element:
    """Return a thin line, which keeps a list as wide whatever is in it."""
    shape = f'<rect width="{width}" height="1" fill="{palette.edge}"/>'
    return Image(_SVG.format(width, 1, shape).encode(), size=(width, 1))


def _icon(feature: Feature) -> Element:
    with contextlib.suppress(GameFeaturesError, *BAD_VALUE):
        if path := str(feature.face.icon or "").partition("/")[2]:
            data = feature.read(path)
            if len(data) <= _LARGEST_ICON_BYTES and max(size_of(data)) <= _LARGEST_ICON_SIDE:
                return Image(data, size=_ICON)
    return _plain_icon()


def _plain_icon() -> Element:
    """A piece of a jigsaw."""
    shape = (
        f'<rect width="48" height="48" rx="8" fill="{palette.button}"/><g fill="{palette.dim}">'
        '<rect x="11" y="17" width="20" height="20" rx="2"/>'
        '<circle cx="21" cy="14" r="4.5"/><circle cx="34" cy="27" r="4.5"/></g>'
    )
    return Image(_SVG.format(*_ICON, shape).encode(), size=_ICON)
