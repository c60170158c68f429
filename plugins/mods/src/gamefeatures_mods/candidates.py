"""A wheel or folder that was found, locked or dropped in. Of those for a name, one is used."""

import contextlib
import re
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gamefeatures import DataError, normal_name, read_text
from gamefeatures.modding import Source

_VERSION = r"[-_ ]+v?(\d+(?:\.\d+)+)"
_AFTER_NAME = re.compile(rf"(?:{_VERSION}.*|-main|-master)?(?: *\(\d+\))?(?:[- ]+copy)?$", re.I)
_HEADER = re.compile(r"(?m)^[ \t]*\[.*\][ \t]*(?:#.*)?\r?$")
_NAME_OR_VERSION = re.compile(r"""(?im)^[ \t]*["']?(?:name|version)["']?[ \t]*=.*""")


@dataclass(eq=False)
class Candidate:
    """One wheel or folder: some features, or a library; or something that is broken."""

    name: str
    place: Path
    """What the player knows it as: the locked wheel, or the file or folder that was dropped in."""
    folder: Path
    sources: list[Source] = field(default_factory=list)
    version: str = ""
    """Empty if only its metadata has it."""
    needs: tuple[str, ...] | None = None
    """The names of the distributions that it needs. None if only its metadata has them."""
    problem: str = ""
    is_locked: bool = False
    is_distribution: bool = True
    changed: int = 0
    """When a drop-in last changed, in nanoseconds."""
    mend: Callable[[], object] | None = None
    """Brings back those of its files that the cache has lost."""


def guessed_name(file_name: str) -> str:
    """Return "lantern" for "lantern-main", "lantern-1.4.2" or "lantern (1)"."""
    name = _AFTER_NAME.sub("", unicodedata.normalize("NFC", file_name), count=1)
    return re.sub(r"\W+", "_", name).strip("_") or "unnamed"


def package_candidate(folder: Path, manifest: Path, known_as: str, place: Path) -> Candidate:
    """Read a folder that holds a manifest. If that is broken, the engine will say how."""
    text, table = "", dict[str, Any]()
    with contextlib.suppress(DataError, ValueError, RecursionError):
        text = read_text(manifest)
        # Only the keys before the first table matter here, and the engine reads it all again.
        head = _NAME_OR_VERSION.findall(_HEADER.split(text, maxsplit=1)[0])
        table = {key.lower(): value for key, value in tomllib.loads("\n".join(head) + "\n").items()}
    named = table.get("name")
    name = named if isinstance(named, str) and re.fullmatch(r"\w[\w-]*", named) else ""
    own = (name or guessed_name(known_as)).replace("-", "_")
    # Its files may use the folder's name or the manifest's.
    other = known_as if known_as.isidentifier() else own
    package = other if f"{other}:" in text or f'"{other}.' in text else own
    packages = dict.fromkeys((package, own, other), folder)
    source = Source(normal_name(own), package, lambda: str(place), lambda: folder, None, packages)
    in_name = re.search(_VERSION, known_as) or re.search(_VERSION, place.name)
    version = str(table.get("version") or (in_name[1] if in_name else "0"))
    changed = manifest.stat().st_mtime_ns
    return Candidate(
        own, place, folder, [source], version, (), is_distribution=False, changed=changed
    )
