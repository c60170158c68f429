"""Takes the user's folders and passwords out of what they may hand to others."""

import contextlib
import os
import re
import sys
from pathlib import Path
from typing import Any, TypeVar

from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import GameFeaturesError

T = TypeVar("T")

_URL_SECRET = re.compile(r"(?<=\bpassword=)[^?&#\s]+|(?<=://)[^/\s]+(?=@)", re.IGNORECASE)


def shareable(value: T, engine: Engine, loose_map: str = "") -> T:
    """Return text, or plain data, without this machine's folders and without URLs' passwords.

    `/home/ada/mods/dice/roll.py` becomes `dice/roll.py`. The folders are those that hold the
    features, Python's modules and `loose_map`, the working and home folders, and those above them.
    """
    if not value:
        return value
    # Either separator, and any number: a repr doubles each backslash.
    spellings = [
        r"[\\/]+".join(map(re.escape, re.split(r"[\\/]", str(folder))))
        for folder in sorted(_folders(engine, loose_map), key=lambda each: -len(each.parts))
    ]
    folder = re.compile(rf"(?<![\w.~-])(?:{'|'.join(spellings)})(?:([\\/]+)|(?![\w-]|\.\w))")

    def cleaned(item: Any) -> Any:
        if isinstance(item, str):
            return folder.sub(lambda found: "" if found[1] else ".", _URL_SECRET.sub("***", item))
        if isinstance(item, dict):
            return {cleaned(key): cleaned(each) for key, each in item.items()}
        return type(item)(map(cleaned, item)) if type(item) in (list, tuple) else item

    result: T = cleaned(value)
    return result


def _folders(engine: Engine, loose_map: str) -> set[Path]:
    known = [Path(), Path(loose_map).parent, Path(__file__).parents[2], *map(Path, sys.path)]
    with contextlib.suppress(RuntimeError):  # A service may have no home.
        known.append(Path.home())
    for feature in core_of(engine).features.catalog.registered():
        # There may be hundreds of mods that were never tried, and so are named nowhere.
        if not feature.source.mod or feature.error or feature.edition.action_lists:
            with contextlib.suppress(GameFeaturesError):
                known.append(Path(str(feature.files)).parent)
    folders = {Path(way(each)) for each in known for way in (os.path.abspath, os.path.realpath)}
    # Right under the root, a folder is spelt like the start of a map's id.
    tops = {each for each in folders if len(each.parts) == 2 and each.name not in engine.features}
    return tops | {up for each in folders for up in (each, *each.parents) if len(up.parts) > 2}
