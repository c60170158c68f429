"""How a game or a feature presents itself. A manifest and `gamefeatures.toml` share these keys."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Literal, Protocol

from gamefeatures.kernel.base.errors import did_you_mean
from gamefeatures.kernel.data.decode import Place
from gamefeatures.kernel.discovery.media import KINDS

COLOURS = ("text", "dim", "accent", "good", "warning", "panel", "button", "edge", "shadow")
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")

Choice = Literal["map", "mode"]


@dataclass(frozen=True)
class Face:
    """How a game or a feature presents itself to players.

    A feature's files are given as `feature/path`, and a project's as a `Path`.
    """

    title: str = ""
    """The name that players see. Empty if none is given."""
    description: str = ""
    """A line about it, for players."""
    first_map: str = ""
    """The game URL on which a new game starts. Only a game has one."""
    choose: tuple[Choice, ...] | None = None
    """What players pick for a new game: "map", "mode", both or neither. None if it does not say."""
    icon: str | Path = ""
    """A square picture. Empty for none."""
    backdrop: str | Path = ""
    """The picture behind the title screen. Empty for none."""
    fonts: tuple[str | Path, ...] = ()
    """The font files for menus and the HUD."""
    colours: Mapping[str, str] = field(default_factory=dict)
    """Colours for menus and the HUD, by names such as "accent", each as "#rrggbb"."""
    id: str = ""
    """The name under which a project's saves and choices are kept. Empty for a feature."""

    def over(self, other: Face) -> Face:
        """Return this face, with all that it leaves out taken from another."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        given = {key: value for key, value in given.items() if value != getattr(Face(), key)}
        return replace(replace(other, **given), colours={**other.colours, **self.colours})


class FaceKeys(Protocol):
    """A file that has the keys of a face, as they are written."""

    @property
    def title(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def choose(self) -> tuple[Choice, ...] | None: ...
    @property
    def icon(self) -> str: ...
    @property
    def backdrop(self) -> str: ...
    @property
    def fonts(self) -> tuple[str, ...]: ...
    @property
    def colours(self) -> dict[str, str]: ...


def face_of(keys: FaceKeys, first_map: str, locate: Callable[[str], str | Path]) -> Face:
    icon, backdrop = (path and locate(path) for path in (keys.icon, keys.backdrop))
    fonts = tuple(map(locate, keys.fonts))
    return Face(
        keys.title, keys.description, first_map, keys.choose, icon, backdrop, fonts, keys.colours
    )


def face_files(keys: FaceKeys, place: Place) -> Iterator[tuple[str, str, Place]]:
    """Yield the path of each file that a face names, with its kind and its key."""
    for key, path in (("icon", keys.icon), ("backdrop", keys.backdrop)):
        if path:
            yield path, "picture", place / key
    for index, path in enumerate(keys.fonts):
        yield path, "font", place / "fonts" / index


def check_face(keys: FaceKeys, place: Place) -> None:
    """Raise for a wrong colour or kind of file. It looks at no file."""
    for path, kind, at in face_files(keys, place):
        if not path.lower().endswith(KINDS[kind]):
            raise at.error(f'"{path}" is not a {kind}, which ends in {", ".join(KINDS[kind])}.')
    for name, colour in keys.colours.items():
        at = place / "colours" / name
        if name not in COLOURS:
            advice = did_you_mean(name, COLOURS) or f" There are {', '.join(COLOURS)}."
            raise at.error(f"there is no such colour.{advice}")
        if not _COLOUR.fullmatch(colour):
            raise at.error(f'"{colour}" is not a colour. Write six hex digits, as in "#ffc24b".')
