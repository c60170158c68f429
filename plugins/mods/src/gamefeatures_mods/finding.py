"""Makes one set of mods of a project's lock and its drop-in folder."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from gamefeatures import DataError, GameFeaturesError, normal_name
from gamefeatures.modding import Mod, ModPlaces, Source, wheel_sources
from gamefeatures_mods.candidates import Candidate
from gamefeatures_mods.installed import MEND, Locked, installed
from gamefeatures_mods.layouts import dropped_candidates
from gamefeatures_mods.needs import Needs, version_of

log = logging.getLogger("gamefeatures")


def find_mods(places: ModPlaces) -> list[Source]:
    """Return each mod's source. What is broken is there too, with its problem."""
    chosen = newest(all_candidates(places))
    needs = Needs(chosen.values())
    loose = [e.folder for name, e in chosen.items() if name[0] == "/" and not e.is_locked]
    return [_source(name, each, needs, loose) for name, each in chosen.items() if name[0] != "/"]


def all_candidates(places: ModPlaces) -> list[Candidate]:
    """Return what is locked and what is dropped in, in every version."""
    home, candidates = places.project_file.parent, list[Candidate]()
    try:
        candidates += map(_locked, installed(home))
    except DataError as error:
        candidates.append(Candidate("locked_mods", home, home, problem=str(error), is_locked=True))
    try:
        candidates += dropped_candidates(places.folder, places.cache) if places.folder else ()
    except DataError as error:
        candidates.append(Candidate("dropped_mods", home, home, problem=str(error), is_locked=True))
    return candidates


def names_in(candidate: Candidate) -> Iterator[str]:
    """Yield the names of a candidate's mods. One that is broken goes by its own."""
    yield from (each.name for each in candidate.sources)
    if candidate.problem and not candidate.sources:
        yield normal_name(candidate.name)


def newest(candidates: list[Candidate]) -> dict[str, Candidate]:
    """Return the candidate to use for each mod's name, and for "/" with each library's."""
    rivals: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        for name in [*names_in(candidate)] or [f"/{candidate.name}"]:
            rivals.setdefault(name, []).append(candidate)
    for name, every in rivals.items():
        if len(every) > 1:
            every.sort(key=_rank, reverse=True)
            for other in every[1:]:
                text = f"{_label(every[0])} is used, and not {_label(other)}. {other.problem}"
                _warn_once(f'"{name.lstrip("/")}" is there twice. {text.strip()}', other.folder)
    return {name: every[0] for name, every in rivals.items()}


@cache
def _warn_once(text: str, about: Path) -> None:
    log.warning("%s", text)


def _rank(candidate: Candidate) -> tuple[Any, ...]:
    from packaging.version import InvalidVersion, Version

    try:
        version = Version(version_of(candidate))
    except InvalidVersion:
        version = Version("0")
    # Locked mods were resolved against a locked library, so no drop-in takes its place.
    return (
        not candidate.problem,
        candidate.is_locked and not candidate.sources,
        version,
        candidate.changed,
    )


def _label(candidate: Candidate) -> str:
    version = version_of(candidate)
    is_plain = version == "0" or version in candidate.place.name
    return candidate.place.name if is_plain else f"{candidate.place.name} ({version})"


def _locked(locked: Locked) -> Candidate:
    folder = locked.folder
    candidate = Candidate(locked.name, Path(locked.file), folder, [], locked.version, locked.needs)
    candidate.is_locked = True
    try:
        if locked.features:
            candidate.sources = wheel_sources(folder, locked.file, of_player=True)
    except (GameFeaturesError, OSError):
        candidate.problem = f"Its files are missing. {MEND}"
        candidate.sources = [_without_files(name, candidate) for name in locked.features]
    return candidate


def _without_files(name: str, candidate: Candidate) -> Source:
    origin, version = str(candidate.place), candidate.version or "0"
    return Source(normal_name(name), "", lambda: origin, lambda: candidate.folder, lambda: version)


def _source(name: str, candidate: Candidate, needs: Needs, loose: list[Path]) -> Source:
    source = next((e for e in candidate.sources if e.name == name), None)
    # Reading what each drop-in needs would slow the start, so any dropped library counts.
    libraries = [each.folder for each in needs.of(candidate)] if candidate.needs else []
    libraries += loose if candidate.needs is None else ()
    mod = Mod(
        stamp=(candidate.folder, candidate.changed, candidate.problem, *libraries),
        has_code=cache(partial(needs.has_code, candidate)),
        open=partial(needs.open, candidate),
        problem=candidate.problem,
    )
    source = source or _without_files(name, candidate)
    if candidate.is_distribution and candidate.version:  # This spares reading its metadata.
        return replace(source, mod=mod, check_requirements=None, version=lambda: candidate.version)
    return replace(source, mod=mod, check_requirements=None)
