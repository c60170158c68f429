"""Edits `gamefeatures.toml`, keeping its comments, layout and encoding."""

from pathlib import Path
from typing import Any

import tomlkit
import tomlkit.items

from gamefeatures.basics.decode import Place, decode_as
from gamefeatures.basics.errors import DataError
from gamefeatures.basics.files import encoding_of, read_bytes, read_text, write_atomically
from gamefeatures.basics.names import normal_name, spelling_in
from gamefeatures.basics.paths import local_file
from gamefeatures.game.project import Project, read_project


class ProjectEditor:
    def __init__(self, path: Path) -> None:
        path = local_file(path)
        self.saved_project = read_project(path)
        self._path = path
        text = read_text(path, path.name) if path.exists() else ""
        self._encoding = encoding_of(read_bytes(path, path.name)) if path.exists() else "utf-8"
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._document: Any = tomlkit.parse(text.replace("\r\n", "\n"))

    def project(self) -> Project:
        """Return what the file will say once it is saved."""
        table = tomlkit.parse(tomlkit.dumps(self._document)).unwrap()
        return decode_as(Project, table, Place(self._path.name))

    def enables(self, name: str) -> bool:
        layers = self.saved_project.experiences.values()
        return any(name in map(normal_name, layer.enable) for layer in layers)

    def add_feature_url(self, url: str) -> None:
        if url not in self.saved_project.features:
            self._document.setdefault(spelling_in(self._document, "features"), []).append(url)

    def switch(self, experience: str, name: str, verb: str, installed: bool) -> None:
        """List a feature under `verb`, and take it off the opposite list."""
        layers = _table(self._document, "experiences", holds_only_tables=True)
        layer = _table(layers, experience)
        opposite = spelling_in(layer, "disable" if verb == "enable" else "enable")
        verb = spelling_in(layer, verb)
        for listed in list(layer.get(opposite, ())):
            if normal_name(listed) == name:
                layer[opposite].remove(listed)
        if installed and name not in map(normal_name, layer.get(verb, ())):
            layer.setdefault(verb, []).append(name)

    def save(self) -> None:
        text = tomlkit.dumps(self._document).replace("\n", self._newline)
        try:
            write_atomically(self._path, text.encode(self._encoding))
        except UnicodeEncodeError:
            raise DataError(f"{self._path} cannot hold a path that is not text.") from None


def _table(parent: Any, key: str, holds_only_tables: bool = False) -> Any:
    if (key := spelling_in(parent, key)) not in parent:
        inline = isinstance(parent, tomlkit.items.InlineTable)
        parent[key] = tomlkit.inline_table() if inline else tomlkit.table(holds_only_tables)
    return parent[key]
