"""Refuses a game whose own files hold its maker's paths or keys."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from gamefeatures import GameFeaturesError
from gamefeatures.files import project_file
from gamefeatures_bundle.making.distributions import Files

_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY-----(\s|\\[nr])+[\w+/]{20}")


def refuse_leaks(files: Files, project: Path, has_secrets: bool) -> None:
    """Raise for the first that does. Changing a file instead would make it another game."""
    paths = _pattern_for(project, Path.home())
    for path, file in files.items():
        if isinstance(file, bytes):
            label, data = PurePosixPath(path).name, file
        elif file.suffix in (".so", ".pyd"):
            continue
        elif has_secrets and file.resolve() == project_file().resolve():
            raise GameFeaturesError(
                f"{file} holds a password or a path, and is one of a feature's own files. "
                "Move the feature into a folder of its own."
            )
        else:
            label, data = str(file), file.read_bytes()
        data = data.replace(b"\0", b"")  # What is left of UTF-16 is ASCII.
        if found := paths.search(data):
            raise GameFeaturesError(
                f"{label} names {os.fsdecode(found[0])}, a folder that players do not have. "
                "Write a relative path there, or move the file out of the feature."
            )
        if _PRIVATE_KEY.search(data):
            raise GameFeaturesError(f"{label} holds a private key. Move it out of the feature.")


def _pattern_for(*folders: Path) -> re.Pattern[bytes]:
    """Match them in any letter case, with either slash, escaped in a string, and in a URL."""
    # Right under the root, a folder is spelt like the start of a map's id.
    plain = [os.fsencode(each.as_posix()) for each in folders if len(each.parts) > 2]
    spellings = {*plain, *(quote(each, "/:").encode() for each in plain)}
    either = b"|".join(re.escape(each).replace(b"/", rb"[\\/]{1,4}") for each in spellings)
    return re.compile(rb"(?:%s)(?![\w-])" % (either or b"(?!)"), re.IGNORECASE)
