"""Puts a bundle in its place whole, and over nothing but an earlier bundle."""

import contextlib
import json
import os
import re
import signal
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

from gamefeatures import GameFeaturesError
from gamefeatures.files import draft_in, move
from gamefeatures_bundle.layout import INSIDE, LABEL, LICENCES, LISTING

_NAME = re.compile(r"\w([\w '&+!,().-]{0,78}[\w+!)])?")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


class Destination:
    """The folder `out/name`, and perhaps its zip file. It raises if they cannot be written."""

    def __init__(self, out: Path, name: str, as_zip: bool) -> None:
        is_taken = name.lower() in (INSIDE, LICENCES)
        # Accents, and the vowels of many scripts, are marks, which `\w` does not match.
        letters = "".join("a" if unicodedata.category(each)[0] == "M" else each for each in name)
        if is_taken or not _NAME.fullmatch(letters) or _DEVICE.fullmatch(name):
            raise GameFeaturesError(
                f'"{name}" cannot be the name of a program on every system. '
                "Use at most 80 letters, digits, spaces and hyphens."
            )
        self.folder = out / name
        self.zip = out / f"{name}.zip" if as_zip else None
        self._check()

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        """Yield the path to build at, whose parent is scratch space. Then move it into place."""
        out = self.folder.parent.absolute()
        new = [each for each in (out, *out.parents) if not each.exists()]
        try:
            out.mkdir(parents=True, exist_ok=True)
            with draft_in(out) as scratch:
                yield (built := scratch / "new" / self.folder.name)
                (built / INSIDE / LISTING).write_text(json.dumps(_files_in(built)), "utf-8")
                moves = [(built, self.folder)]
                if self.zip:
                    moves.append((_pack(built, scratch / "new.zip"), self.zip))
                self._check()
                _swap(moves, scratch)
        except OSError as error:
            raise GameFeaturesError(f"{self.folder} could not be made: {error}") from error
        finally:
            for each in new:
                with contextlib.suppress(OSError):  # It stays if the bundle is in it.
                    each.rmdir()

    def _check(self) -> None:
        if os.path.lexists(self.folder):
            try:
                own = {*json.loads((self.folder / INSIDE / LISTING).read_bytes())}
            except (OSError, ValueError, TypeError):
                raise _in_the_way(self.folder, "is not an earlier bundle") from None
            if others := [each for each in _files_in(self.folder) if each not in own]:
                raise _in_the_way(self.folder, f"holds {others[0]}, which is no part of a bundle")
        if self.zip and os.path.lexists(self.zip):
            try:
                with zipfile.ZipFile(self.zip) as archive:
                    archive.getinfo(f"{self.folder.name}/{INSIDE}/{LABEL}")
            except (OSError, zipfile.BadZipFile, KeyError):
                raise _in_the_way(self.zip, "is not an earlier bundle") from None


def _files_in(bundle: Path) -> list[str]:
    files = (e for e in bundle.rglob("*") if not e.is_dir() and e != bundle / INSIDE / LISTING)
    return sorted(e.relative_to(bundle).as_posix() for e in files if e.parent.name != "__pycache__")


def _in_the_way(path: Path, why: str) -> GameFeaturesError:
    return GameFeaturesError(f"{path} {why}, so it stays. Move it, or choose another --out.")


def _pack(folder: Path, file: Path) -> Path:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for each in sorted(folder.rglob("*")):
            archive.write(each, each.relative_to(folder.parent))
    return file


def _swap(moves: list[tuple[Path, Path]], scratch: Path) -> None:
    """Make all the moves or none. What was there goes into `scratch`."""
    with contextlib.ExitStack() as always, contextlib.ExitStack() as undo:
        for each in (signal.SIGINT, signal.SIGTERM):
            always.callback(signal.signal, each, signal.signal(each, signal.SIG_IGN))
        for number, (new, place) in enumerate(moves):
            if os.path.lexists(place):
                undo.callback(move, move(place, scratch / f"old{number}"), place)
            undo.callback(move, move(new, place), new)
        undo.pop_all()
