"""Tells a game's files from whatever else lies in its maker's folders."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from gamefeatures import GameFeaturesError
from gamefeatures_bundle.layout import INSIDE, LABEL

_STRAY_FOLDER = re.compile(r"__pycache__|node_modules|.*\.egg-info", re.IGNORECASE)
_STRAY_FILE = re.compile(
    r".*~|#.*#|conftest\.py|thumbs\.db|desktop\.ini|id_(rsa|ecdsa|ed25519)"
    r"|.*\.(bak|old|orig|rej|sw[op]|tmp|log|py[co]|env|key|p12|pfx|save|replay|damaged)"
    r"|.*\.tiled-session",
    re.IGNORECASE,
)
_TEST_NAME = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py", re.IGNORECASE)
_TEST_CODE = re.compile(rb"^((async )?def test_|class Test[A-Z]|class .*TestCase\))", re.MULTILINE)
_IN_FINGERPRINT = re.compile(r".*\.(toml|json|csv|world|t[ms][xj]|t[xj])", re.IGNORECASE)


def is_stray(path: PurePosixPath, file: Path) -> bool:
    """Return whether players have no use for a file, which is at `path` in the maker's package."""
    if any(part.startswith((".", "__pycache__")) for part in path.parts):
        return True
    if _IN_FINGERPRINT.fullmatch(path.name):  # Without it, the unfrozen game would be another.
        return False
    if path.suffix.lower() == ".pem":
        return b"PRIVATE KEY" in file.read_bytes()
    if _STRAY_FILE.fullmatch(path.name) or any(
        map(is_stray_folder, file.parents[: len(path.parts) - 1])
    ):
        return True
    # A game may well have a hit_test.py.
    return bool(_TEST_NAME.fullmatch(path.name) and _TEST_CODE.search(file.read_bytes()))


def is_stray_folder(folder: Path) -> bool:
    """Return whether a folder is a tool's, or holds tests. A map may be called "test", too."""
    if folder.name.lower() in ("test", "tests"):
        return any(_TEST_NAME.fullmatch(each.name) for each in folder.rglob("*.py"))
    return bool(_STRAY_FOLDER.fullmatch(folder.name))


def own_files(place: Path, at: str) -> Iterator[tuple[str, Path]]:
    """Yield each file of a package or a module but the strays, with its path under `at`."""
    if place.is_file():
        yield at, place
    else:
        yield from ((f"{at}/{path}", file) for path, file in _walk(place, PurePosixPath(), ()))


def _walk(
    folder: Path, path: PurePosixPath, above: tuple[Path, ...]
) -> Iterator[tuple[PurePosixPath, Path]]:
    if (folder / "pyvenv.cfg").exists() or (folder / INSIDE / LABEL).exists():
        raise GameFeaturesError(
            f"{folder} lies inside a feature, and so counts among its files. Move it elsewhere."
        )
    above = (*above, folder.resolve())
    for each in sorted(folder.iterdir()):
        if each.is_file() and not is_stray(path / each.name, each):
            yield path / each.name, each
        elif each.is_dir() and not each.name.startswith(".") and each.resolve() not in above:
            yield from _walk(each, path / each.name, above)
