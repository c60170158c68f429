"""A project folder as the distribution that it would build into. None of its code is run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import importlib_metadata

from gamefeatures.kernel.base.files import read_text, read_toml
from gamefeatures.kernel.discovery.sources import ENTRY_POINTS

PYPROJECT = "pyproject.toml"

_ASSIGNMENT = r"""(?im)^(?:{}) *(?::[^=\n]+)?=(?: *\w+ *=)* *["']v?(?P<version>[^"']+)["']"""


class UnbuiltProject(importlib_metadata.Distribution):
    """The metadata of a `pyproject.toml`, read afresh each time so that a reload sees an edit."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._table = read_toml(folder / PYPROJECT, str(folder / PYPROJECT))
        entries = self._get(dict, "project", "entry-points", ENTRY_POINTS)
        self.features: dict[str, str] = {name: str(package) for name, package in entries.items()}
        """The package of each feature, by name."""
        listed = self._get(list, "tool", "hatch", "build", "targets", "wheel", "packages")
        places = [folder / str(path) for path in listed]
        for package in self.features.values():
            places += [root / package.partition(".")[0] for root in self._roots()]
        self.code: list[Path] = [place for place in reversed(places) if place.is_dir()]
        """Its top-level packages. Of two with one name, the later counts."""

    def read_text(self, filename: str) -> str | None:
        if filename != "METADATA":
            return None
        self._table = read_toml(self._folder / PYPROJECT, str(self._folder / PYPROJECT))
        fields = [
            ("Name", self._get(str, "project", "name") or self._folder.name),
            ("Version", next(filter(None, self._versions()), "0")),
            ("Requires-Python", self._get(str, "project", "requires-python")),
            *(("Requires-Dist", each) for each in self._get(list, "project", "dependencies")),
        ]
        return "".join(f"{key}: {' '.join(str(value).split())}\n" for key, value in fields if value)

    def locate_file(self, path: str | os.PathLike[str]) -> Any:
        return self._folder / path

    def _versions(self) -> Iterator[str]:
        """Yield the version from each place where a build backend would look, "" for none."""
        yield self._get(str, "project", "version")
        yield self._get(str, "tool", "poetry", "version")
        yield self._search(self._folder / "PKG-INFO", r"(?m)^Version: *(?P<version>\S+)")
        usual = _ASSIGNMENT.format("__version__|version")
        for backend in ("hatch", "pdm"):
            pattern = self._get(str, "tool", backend, "version", "pattern")
            path = self._get(str, "tool", backend, "version", "path")
            yield self._search(self._folder / path, f"(?m){pattern}" if pattern else usual)
        dynamic = self._get(dict, "tool", "setuptools", "dynamic", "version")
        files = dynamic.get("file", [])
        for path in files if isinstance(files, list) else [files]:
            yield self._search(self._folder / str(path), r"(?P<version>\S+)")
        *module, name = str(dynamic.get("attr", "")).split(".")
        for root in self._roots() if module else ():
            for file in (Path(*module, "__init__.py"), Path(*module).with_suffix(".py")):
                yield self._search(root / file, _ASSIGNMENT.format(re.escape(name)))
        # Flit's place, and those where the plugins that ask git leave their answer.
        for package in reversed(self.code):
            for file_name in ("__init__.py", "_version.py", "__about__.py", "version.py"):
                yield self._search(package / file_name, _ASSIGNMENT.format("__version__"))

    def _search(self, file: Path, pattern: str) -> str:
        try:
            found = re.search(pattern, read_text(file)) if file.is_file() else None
            return found["version"] if found else ""
        except (re.error, IndexError):
            return ""

    def _roots(self) -> list[Path]:
        source = self._get(str, "tool", "setuptools", "package-dir", "") or "src"
        return [self._folder / source, self._folder]

    def _get(self, kind: type, *keys: str) -> Any:
        value: Any = self._table
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, kind) else kind()
