"""Finds the mods in a drop-in folder, however their makers have wrapped them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from gamefeatures import DataError, GameFeaturesError
from gamefeatures.modding import folder_sources, wheel_sources
from gamefeatures_mods.archives import check_limits, sizes_in, unpacked
from gamefeatures_mods.candidates import Candidate, guessed_name, package_candidate
from gamefeatures_mods.libraries import project_name

DEEPEST_MOD = 4
ARCHIVES = (".zip", ".whl")

_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".gz", ".tgz", ".xz", ".bz2")
_NO_MODS = ("__macosx", "__pycache__", "tests", "venv")


def dropped_candidates(folder: Path, cache: Path) -> list[Candidate]:
    """Return all that has been dropped into a folder. Files of other kinds are passed over."""
    if not folder.exists():
        return []
    try:
        entries = _entries(folder)
    except OSError as error:
        raise DataError(f"The folder {folder} cannot be read: {error.strerror}.") from None
    return [each for name in entries.values() for each in candidates_at(folder / name, cache)]


def candidates_at(path: Path, cache: Path) -> list[Candidate]:
    """Return what one file or folder holds; if it is no use, as a candidate with a problem."""
    ending = path.suffix.lower()
    try:
        if path.is_dir():
            found = list(_in_folder(path, path.name, None, cache, DEEPEST_MOD))
            if not (found or _entries(path)):
                return []
        elif ending in ARCHIVES:
            found = _in_archive(path, cache)
        elif ending in _OTHER_ARCHIVES:
            raise DataError(f"{path.name} is not a zip file. Unpack it yourself.")
        else:
            return []
        if not found:
            raise DataError(f"{path.name} holds no mod: there is no feature.toml in it.")
    except (GameFeaturesError, OSError) as error:
        return [_broken(path, path, error)]
    return found


def _broken(path: Path, place: Path, error: Exception) -> Candidate:
    is_os = isinstance(error, OSError)
    problem = f"{path.name} cannot be read: {getattr(error, 'strerror', '')}." if is_os else error
    name = guessed_name(path.name if os.path.isdir(path) else path.stem)  # noqa: PTH112
    return Candidate(name, place, path, problem=str(problem), is_distribution=False)


def _entries(folder: Path) -> dict[str, str]:
    names = {name.lower(): name for name in sorted(os.listdir(folder))}  # noqa: PTH208
    return {key: name for key, name in names.items() if key[0] != "." and key not in _NO_MODS}


def _in_archive(archive: Path, cache: Path) -> list[Candidate]:
    found = list(_in_folder(unpacked(archive, cache), archive.stem, archive, cache, DEEPEST_MOD))
    for each in found:
        each.changed = archive.stat().st_mtime_ns
        each.mend = each.mend or partial(unpacked, archive, cache, thorough=True)
    return found


def _in_folder(
    folder: Path, known_as: str, archive: Path | None, cache: Path, depth: int
) -> Iterator[Candidate]:
    entries, place = _entries(folder), archive or folder
    if "feature.toml" in entries:
        yield package_candidate(folder, folder / entries["feature.toml"], known_as, place)
    elif info := next((name for name in entries.values() if name.endswith(".dist-info")), ""):
        name, _, version = info.removesuffix(".dist-info").rpartition("-")
        sources = wheel_sources(folder, str(place), of_player=True)
        yield Candidate(project_name(name), place, folder, sources, version)
    elif "pyproject.toml" in entries and _names_features(folder / entries["pyproject.toml"]):
        sources = folder_sources(folder, known_as)
        name = sources[0].distribution.name if sources[0].distribution else known_as
        changed = (folder / entries["pyproject.toml"]).stat().st_mtime_ns
        yield Candidate(project_name(name), place, folder, sources, changed=changed)
    elif depth:
        inner = [folder / name for name in entries.values()]
        found: list[Candidate] = []
        for each in filter(Path.is_dir, inner):
            try:
                # A folder that is only called "src" or "mod" says less than the one around it.
                name = known_as if each.name.lower() in ("src", "mod") else each.name
                found += _in_folder(each, name, archive, cache, depth - 1)
            except (GameFeaturesError, OSError) as error:
                found.append(_broken(each, archive or each, error))
        yield from found
        # A zip may wrap a few more, but those no others: that could go on for ever.
        packed = [each for each in inner if each.suffix.lower() in ARCHIVES and not found]
        if archive is None:
            yield from (candidate for each in packed for candidate in candidates_at(each, cache))
        elif not archive.is_relative_to(cache):
            check_limits(archive.name, [size for each in packed for size in sizes_in(each)])
            for each in packed:
                yield from (replace(e, place=archive) for e in _in_archive(each, cache))


def _names_features(file: Path) -> bool:
    return b"gamefeatures.features" in file.read_bytes().replace(b"\0", b"")
