"""Writes a bundle out."""

import contextlib
import json
import os
import py_compile
import re
import shutil
import warnings
from pathlib import Path

from gamefeatures.files import move
from gamefeatures_bundle.layout import GAME, INSIDE, LABEL, LICENCES, PACKAGES
from gamefeatures_bundle.making.contents import Contents
from gamefeatures_bundle.making.distributions import Files
from gamefeatures_bundle.making.freezing import freezing
from gamefeatures_bundle.making.licences import licences_of
from gamefeatures_bundle.making.masking import build_settings, mask_binaries


def build(contents: Contents, folder: Path) -> list[str]:
    """Make the bundle at `folder`, and return the parts for which no licence text was found."""
    scratch, inside = folder.parents[1], folder / INSIDE
    binaries = {
        f"{PACKAGES}/{path}": file
        for each in contents.distributions
        if not each.is_portable
        for path, file in each.files.items()
        if isinstance(file, Path) and re.search(r"\.(pyd|dll|so[.\d]*)$", path)
    }
    settings = {f"{PACKAGES}/{path}": each for path, each in build_settings().items()}
    with freezing(scratch / "work", folder, contents.icon, binaries) as copied:
        _write(contents.files | settings, scratch / "files")
        _compile(scratch / "files")
    shutil.rmtree(inside / PACKAGES, ignore_errors=True)  # Its copies of `binaries`.
    for each in (PACKAGES, GAME):
        move(scratch / "files" / each, inside / each)
    mask_binaries(inside / each for each in {*copied, *binaries})
    licences, unlicensed = licences_of(contents, copied)
    _write(licences, folder / LICENCES)
    (inside / LABEL).write_text(json.dumps({"id": contents.id, "title": contents.title}), "utf-8")
    return unlicensed


def _write(files: Files, folder: Path) -> None:
    for path, content in files.items():
        (file := folder / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            file.write_bytes(content)
        else:
            shutil.copyfile(content, file)
            if os.access(content, os.X_OK):
                file.chmod(0o755)


def _compile(folder: Path) -> None:
    """A read-only game cannot keep what it compiles, and a zip file changes files' times."""
    by_hash = py_compile.PycInvalidationMode.CHECKED_HASH
    for file in [*folder.rglob("*.py")]:
        name = file.relative_to(folder).as_posix()
        with (
            warnings.catch_warnings(action="ignore"),
            contextlib.suppress(py_compile.PyCompileError),
        ):
            py_compile.compile(str(file), None, name, True, 0, by_hash)
