"""Puts a file that the player has chosen into the drop-in folder, and takes one out."""

import filecmp
import itertools
import os
import shutil
from pathlib import Path

from gamefeatures import DataError, Engine, normal_name
from gamefeatures.files import draft_in, move
from gamefeatures.modding import mod_places
from gamefeatures.project import edit_project
from gamefeatures_mods.archives import check_limits
from gamefeatures_mods.candidates import Candidate
from gamefeatures_mods.finding import all_candidates, names_in
from gamefeatures_mods.layouts import candidates_at

REMOVED = ".removed"


def install_dropped(engine: Engine, path: str | os.PathLike[str]) -> list[str]:
    """Copy a zip file, a wheel or a folder into the drop-in folder, and return its mods' names.

    Nothing of it runs, and no file is overwritten. What holds no usable mod is a DataError. A
    project that has no such folder gets one. `apply_mods` then brings it into a running game.
    """
    path, places = Path(os.path.abspath(path)), mod_places(engine)  # noqa: PTH100
    candidates = usable_candidates(path, places.cache)
    names = [name for each in candidates for name in names_in(each)]
    for name in names:
        if name in engine.features and not engine.features[name].is_mod:
            raise DataError(f'{path.name} is named "{name}", as one of the game\'s features is.')
    folder = places.folder or _free_name(places.project_file.with_name("mods"), "{}-{}")
    if folder.resolve().is_relative_to(path.resolve()):
        raise DataError(f"{path} holds the game itself. Choose the mod's own folder.")
    try:
        if not path.resolve().is_relative_to(folder.resolve()):
            _copy(path, folder)
    except OSError as error:
        raise DataError(f"{path.name} cannot be copied: {error.strerror or error}.") from None
    if places.folder is None:
        with edit_project(places.project_file) as editor:
            editor.put({("mods",): f"./{folder.name}"})
    return names


def usable_candidates(path: Path, cache: Path) -> list[Candidate]:
    """Return what a zip file, a wheel or a folder holds, or raise if it is no usable mod."""
    if not path.exists():
        raise DataError(f"There is no file {path}.")
    if not (candidates := candidates_at(path, cache)):
        raise DataError(f"{path.name} is not a mod. A mod is a zip file, a wheel or a folder.")
    if problem := next((each.problem for each in candidates if each.problem), ""):
        raise DataError(problem)
    return candidates


def remove_dropped(engine: Engine, name: str) -> list[str]:
    """Take each version of a mod out of the drop-in folder, and return all the mods that go.

    A zip file goes whole. It may be the only copy, so it is moved to the folder's `.removed`.
    """
    places, name = mod_places(engine), normal_name(name)
    dropped = [each for each in all_candidates(places) if not each.is_locked]
    going = {each.place for each in dropped if name in names_in(each)}
    if not going or places.folder is None:
        raise DataError(f'There is no mod "{name}" in the drop-in folder.')
    try:
        (places.folder / REMOVED).mkdir(exist_ok=True)
        for place in going:
            place.rename(_free_name(places.folder / REMOVED / place.name))
    except OSError as error:
        raise DataError(f'"{name}" cannot be removed: {error.strerror or error}.') from None
    return sorted({name for each in dropped if each.place in going for name in names_in(each)})


def _copy(path: Path, folder: Path) -> None:
    """The copy is made under a hidden name, so that no game sees half of it."""
    same = folder / path.name
    if path.is_dir():
        check_limits(path.name, [(path / each).lstat().st_size for each in _inside(path)])
    if _is_same(path, same):
        # Of equal versions, the one with the latest file or manifest is used.
        for each in [same] if same.is_file() else same.rglob("*.[tT][oO][mM][lL]"):
            each.touch()
        return
    folder.mkdir(parents=True, exist_ok=True)
    with draft_in(folder) as draft:
        copy = draft / path.name
        if path.is_dir():
            hidden = shutil.ignore_patterns(".*", "__pycache__")
            shutil.copytree(path, copy, True, hidden, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(path, copy)
        move(copy, _free_name(same))


def _is_same(one: Path, other: Path) -> bool:
    if one.is_file() and other.is_file():
        return filecmp.cmp(one, other, shallow=False)
    if not (one.is_dir() and other.is_dir()) or (inside := _inside(one)) != _inside(other):
        return False
    files = [each for each in inside if not ((one / each).is_dir() and (other / each).is_dir())]
    return len(filecmp.cmpfiles(one, other, files, shallow=False)[0]) == len(files)


def _inside(folder: Path) -> set[Path]:
    return {e.relative_to(folder) for e in folder.rglob("*") if not is_left_out(e, folder)}


def is_left_out(file: Path, root: Path) -> bool:
    """Hidden files may hold secrets, and compiled ones hold the maker's paths."""
    return any(part[0] == "." or part == "__pycache__" for part in file.relative_to(root).parts)


def _free_name(path: Path, form: str = "{} ({})") -> Path:
    stem, ending = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    others = (path.with_name(form.format(stem, n) + ending) for n in itertools.count(2))
    return next(each for each in itertools.chain([path], others) if not os.path.lexists(each))
