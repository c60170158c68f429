"""The one place where a path that is written in a file is followed, the same on every system."""

import os
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path, PureWindowsPath

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.names import normal_name


def file_at(folder: Traversable, path: str) -> Traversable:
    """Return the file or folder at a path inside `folder`. It need not exist.

    Either slash will do. Where nothing has a part's very name, one in another letter case or with
    `-` for `_` is taken. A path that leads outside, or could mean two files, is a DataError.
    """
    for part in parts_of(path, folder.name):
        folder = _child(folder, part)
    return folder


def parts_of(path: str, folder: str) -> list[str]:
    """Split a relative path, with each `..` worked out. `folder` names what it may not leave."""
    parts: list[str] = []
    for part in path.replace("\\", "/").split("/"):
        # Windows starts afresh at a drive, even in the middle of a path.
        escapes = (":" in part and PureWindowsPath(part).drive) or (part == ".." and not parts)
        if escapes or path[:1] in ("/", "\\"):
            raise DataError(f'"{path}" is outside the folder of {folder}.')
        if part == "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return parts


def local_file(path: Path) -> Path:
    """Return the path of a file that the user has named, which may be anywhere on this machine.

    Slashes, letter case and `-` are forgiven as in `file_at`. If nothing matches, `path` is
    returned.
    """
    if exists(path):
        return path
    written = Path(str(path).replace("\\", "/"))
    found = Path(written.anchor)
    for part in written.parts[bool(written.anchor) :]:
        found /= part if part == ".." else _child(found, part).name
    return found if exists(found) else path


def data_folder() -> Path:
    """Return the folder for a player's saves, options and mods. It need not exist yet.

    That is `GAMEFEATURES_DATA` if it is set, and otherwise one in the user's data folder.
    """
    from platformdirs import user_data_path

    own = os.environ.get("GAMEFEATURES_DATA")
    return Path(own) if own else user_data_path("gamefeatures", appauthor=False)


def cache_folder(chosen: Path | None) -> Path:
    """Return the folder for what can be made again: GAMEFEATURES_CACHE, or the system's."""
    from platformdirs import user_cache_path

    root = chosen or os.environ.get("GAMEFEATURES_CACHE")
    return Path(root or user_cache_path("gamefeatures", appauthor=False)).expanduser().resolve()


def exists(file: Traversable) -> bool:
    return is_file(file) or is_folder(file)


def is_file(file: Traversable) -> bool:
    try:
        return file.is_file()
    except (OSError, ValueError):  # The name is too long, for one.
        return False


def is_folder(file: Traversable) -> bool:
    try:
        return file.is_dir()
    except (OSError, ValueError):
        return False


def listing(folder: Traversable) -> list[Traversable]:
    """Return what a folder holds, in name order."""
    try:
        return sorted(folder.iterdir(), key=lambda file: file.name)
    except OSError as error:
        raise DataError(f"{folder} cannot be read: {error.strerror or error}.") from None


def names_in(folder: Traversable) -> set[str]:
    """Return the `normal_name` of all that a folder holds, to spare looking for each in turn."""
    try:
        if isinstance(folder, Path):
            return {*map(normal_name, os.listdir(folder))}  # noqa: PTH208
        return {normal_name(each.name) for each in folder.iterdir()}
    except (OSError, ValueError):
        return set()


def walk(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    """Yield every file under a folder but hidden ones, with its path from there, in name order."""
    for file in listing(folder):
        if file.name.startswith((".", "__pycache__")):
            continue
        if not is_folder(file):
            yield prefix + file.name, file
        elif not _is_symlink_loop(file):
            yield from walk(file, f"{prefix}{file.name}/")


def _is_symlink_loop(folder: Traversable) -> bool:
    if not (isinstance(folder, Path) and folder.is_symlink()):
        return False
    return any(each.resolve().is_relative_to(folder.resolve()) for each in folder.parents)


def _child(folder: Traversable, name: str) -> Traversable:
    exact = folder / name
    if exists(exact) or not is_folder(folder):
        return exact
    wanted = normal_name(name)
    found = [each for each in listing(folder) if normal_name(each.name) == wanted]
    if len(found) > 1:
        both = " or ".join(each.name for each in found)
        raise DataError(f'In {folder}, "{name}" could be {both}. Write one exactly.')
    return found[0] if found else exact
