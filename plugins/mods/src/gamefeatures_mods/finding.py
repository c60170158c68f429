"""Makes one set of mods of a project's lock and its drop-in folder."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from gamefeatures import DataError, GameFeaturesError, normal_name
from gamefeatures.modding import Mod, ModPlaces, Source, wheel_sources
from gamefeatures_mods.installed import MEND, Locked, installed
from gamefeatures_mods.layouts import dropped_parcels
from gamefeatures_mods.needs import Needs, version_of
from gamefeatures_mods.parcels import Parcel

log = logging.getLogger("gamefeatures")


def find_mods(places: ModPlaces) -> list[Source]:
    """Return each mod's source. What is broken is there too, with its problem."""
    chosen = newest(all_parcels(places))
    needs = Needs(chosen.values())
    loose = [e.folder for name, e in chosen.items() if name[0] == "/" and not e.is_locked]
    return [_source(name, each, needs, loose) for name, each in chosen.items() if name[0] != "/"]


def all_parcels(places: ModPlaces) -> list[Parcel]:
    """Return what is locked and what is dropped in, in every version."""
    home, parcels = places.project_file.parent, list[Parcel]()
    try:
        parcels += map(_locked, installed(home))
    except DataError as error:
        parcels.append(Parcel("locked_mods", home, home, problem=str(error), is_locked=True))
    try:
        parcels += dropped_parcels(places.folder, places.cache) if places.folder else ()
    except DataError as error:
        parcels.append(Parcel("dropped_mods", home, home, problem=str(error), is_locked=True))
    return parcels


def names_in(parcel: Parcel) -> Iterator[str]:
    """Yield the names of a parcel's mods. One that is broken goes by its own."""
    yield from (each.name for each in parcel.sources)
    if parcel.problem and not parcel.sources:
        yield normal_name(parcel.name)


def newest(parcels: list[Parcel]) -> dict[str, Parcel]:
    """Return the parcel to use for each mod's name, and for "/" with each library's."""
    rivals: dict[str, list[Parcel]] = {}
    for parcel in parcels:
        for name in [*names_in(parcel)] or [f"/{parcel.name}"]:
            rivals.setdefault(name, []).append(parcel)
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


def _rank(parcel: Parcel) -> tuple[Any, ...]:
    from packaging.version import InvalidVersion, Version

    try:
        version = Version(version_of(parcel))
    except InvalidVersion:
        version = Version("0")
    # Locked mods were resolved against a locked library, so no drop-in takes its place.
    return not parcel.problem, parcel.is_locked and not parcel.sources, version, parcel.changed


def _label(parcel: Parcel) -> str:
    version = version_of(parcel)
    is_plain = version == "0" or version in parcel.place.name
    return parcel.place.name if is_plain else f"{parcel.place.name} ({version})"


def _locked(locked: Locked) -> Parcel:
    folder = locked.folder
    parcel = Parcel(locked.name, Path(locked.file), folder, [], locked.version, locked.needs)
    parcel.is_locked = True
    try:
        if locked.features:
            parcel.sources = wheel_sources(folder, locked.file, of_player=True)
    except (GameFeaturesError, OSError):
        parcel.problem = f"Its files are missing. {MEND}"
        parcel.sources = [_without_files(name, parcel) for name in locked.features]
    return parcel


def _without_files(name: str, parcel: Parcel) -> Source:
    origin, version = str(parcel.place), parcel.version or "0"
    return Source(normal_name(name), "", lambda: origin, lambda: parcel.folder, lambda: version)


def _source(name: str, parcel: Parcel, needs: Needs, loose: list[Path]) -> Source:
    source = next((e for e in parcel.sources if e.name == name), None)
    # Reading what each drop-in needs would slow the start, so any dropped library counts.
    libraries = [each.folder for each in needs.of(parcel)] if parcel.needs else []
    libraries += loose if parcel.needs is None else ()
    mod = Mod(
        stamp=(parcel.folder, parcel.changed, parcel.problem, *libraries),
        has_code=cache(partial(needs.has_code, parcel)),
        open=partial(needs.open, parcel),
        problem=parcel.problem,
    )
    source = source or _without_files(name, parcel)
    if parcel.is_distribution and parcel.version:  # This spares reading its metadata.
        return replace(source, mod=mod, check_requirements=None, version=lambda: parcel.version)
    return replace(source, mod=mod, check_requirements=None)
