"""The installed maps, experiences and data files, as a menu or a command lists them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gamefeatures.experiences.files import experience_chain
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import Place
from gamefeatures.maps.finding import OWN_FORMAT, map_endings, read_map
from gamefeatures.maps.urls import GameUrl


@dataclass(frozen=True)
class Listing:
    """An installed map, experience or data file."""

    id: str
    """Its id: `/feature/name` for a map, and otherwise `feature/name`."""
    title: str = ""
    """The name to show to players. Empty if the file gives none."""
    description: str = ""
    """The file's description. Empty if it gives none."""
    experience: str | None = None
    """The id of a map's default experience.

    For a map in a plugin's format, this and the title are read only by `engine.maps(of=...)`.
    """
    problem: str | None = None
    """Why it cannot be used, or None if nothing is known to be wrong."""


def experiences(features: FeatureRegistry, plan: Callable[[str], object]) -> Iterator[Listing]:
    for name in features.library.ids("experiences"):
        title = description = ""
        try:
            content = experience_chain(features.library, name, Place(name))[-1].content
            title, description = content.title, content.description
            plan(name)
            yield Listing(name, title, description)
        except GameFeaturesError as error:
            yield Listing(name, title, description, problem=str(error))


def data_files(features: FeatureRegistry, kind: str) -> list[Listing]:
    found: list[tuple[float, Listing]] = []
    for name in features.library.ids(kind := normal_name(kind)):
        try:
            table = features.library.table(name.replace("/", f"/{kind}/", 1))
        except GameFeaturesError as error:
            found.append((math.inf, Listing(name, problem=str(error))))
            continue
        title, number = table.get("title", table.get("name", "")), table.get("number")
        listing = Listing(name, str(title), str(table.get("description", "")))
        found.append((number if isinstance(number, int | float) else math.inf, listing))
    return [listing for _, listing in sorted(found, key=lambda each: each[0])]


def maps(features: FeatureRegistry, of: str = "") -> Iterator[Listing]:
    library = features.library
    own = set(library.ids("maps", (OWN_FORMAT,)))
    first = {each.name: each.manifest.first_map for each in features.catalog.registered()}

    def rank(name: str) -> tuple[bool, bool]:
        feature, _, stem = name.partition("/")
        return not first[feature], stem != normal_name(first[feature].partition("?")[0])

    for name in sorted(library.ids("maps", map_endings(features)), key=rank):
        if of and name.partition("/")[0] != normal_name(of):
            continue
        title, experience = "", None
        try:
            # Another format needs its reader, and a list of everything imports nothing.
            if of or name in own:
                found = features.queue.run(read_map(features, GameUrl(map=f"/{name}")))
                title, experience = found.data.title, found.data.experience
                if experience:
                    experience_chain(library, experience, found.place / "experience")
            yield Listing(f"/{name}", title, experience=experience)
        except GameFeaturesError as error:
            yield Listing(f"/{name}", title, experience=experience, problem=str(error))
