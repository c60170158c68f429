"""Where features keep their translations: `locale/LANGUAGE/FEATURE.po`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING, NamedTuple

from gamefeatures import (
    DataError,
    Engine,
    Feature,
    GameFeaturesError,
    file_at,
    normal_name,
    read_text,
)
from gamefeatures_translation.choice import ORIGINAL

if TYPE_CHECKING:
    from gamefeatures_translation.entries import Entries

FOLDER = "locale"
LANGUAGE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8}){0,3}", re.IGNORECASE)


class PoFile(NamedTuple):
    """One language's translation of one feature's text."""

    language: str
    """Empty for a file that is not in a language's folder."""
    subject: str
    """The feature whose text it is."""
    file: Traversable
    label: str

    def read(self) -> Entries:
        # Babel is imported only now, so that a game in English never waits for it.
        from gamefeatures_translation.entries import Entries, entries_in

        try:
            # Not `feature.read`, after which every machine of a game must have the same file.
            return entries_in(read_text(self.file, self.label), self.label, self.language)
        except DataError as error:
            return Entries({}, [str(error)])


def po_files(folder: Traversable, name: str) -> list[PoFile]:
    """Return the `.po` files under `locale` in the folder of the feature `name`."""
    found = []
    with contextlib.suppress(GameFeaturesError, OSError):
        for entry in _listed(file_at(folder, FOLDER)):
            is_language = entry.is_dir() and LANGUAGE.fullmatch(entry.name)
            for path, file in _po_files_at(entry, f"{name}/{FOLDER}", depth=2):
                language = normal_name(entry.name) if is_language else ""
                found.append(PoFile(language, normal_name(file.name[:-3]), file, path))
    return found


def po_files_of(feature: Feature) -> list[PoFile]:
    try:
        return po_files(feature.files, feature.name)
    except GameFeaturesError:  # A broken feature has no folder.
        return []


def languages(engine: Engine) -> list[str]:
    """Return the codes, in lower case, of English and each language that a known feature has."""
    found = {each.language for feature in engine.features for each in po_files_of(feature)}
    return [ORIGINAL, *sorted(found - {ORIGINAL, ""})]


def problems_of(feature: Feature) -> Iterator[str]:
    for each in po_files_of(feature):
        if each.language:
            yield from each.read().problems
        else:
            yield (
                f"{each.label}: nothing will read this file. "
                f"It belongs at {FOLDER}/LANGUAGE/FEATURE.po, with a code such as de or pt_BR."
            )


def _po_files_at(entry: Traversable, above: str, depth: int) -> Iterator[tuple[str, Traversable]]:
    """It looks one folder deeper than it must, for gettext's own `LC_MESSAGES`."""
    path = f"{above}/{entry.name}"
    if entry.name.lower().endswith(".po"):
        yield path, entry
    for inner in _listed(entry) if depth else ():
        yield from _po_files_at(inner, path, depth - 1)


def _listed(folder: Traversable) -> list[Traversable]:
    entries = folder.iterdir() if folder.is_dir() else ()
    return sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)
