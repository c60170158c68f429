"""The screens for getting mods, and for the indexes that they come from."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gamefeatures import (
    Button,
    Column,
    Element,
    GameFeaturesError,
    Row,
    Scope,
    Scroll,
    Text,
    TextField,
    Widget,
)
from gamefeatures.modding import mod_places
from gamefeatures_mods.installed import read_lock
from gamefeatures_mods.menus.dialogs import paragraph
from gamefeatures_mods.menus.files import install_file
from gamefeatures_mods.menus.installer import Installer
from gamefeatures_mods.mods import Mods

_AT_ONCE = 40


@dataclass(eq=False)
class GetMods(Widget):
    """What the player's indexes offer, and a place for a file's path."""

    installer: Installer

    def begin_play(self, scope: Scope) -> None:
        self._offered: dict[str, str] = {}
        self._indexes: list[str] | None = None
        self._found: list[str] = []
        self._sought, self._file, self._most = "", "", _AT_ONCE
        self._changes = -1
        self.world.game.between_ticks(scope, self._keep_fresh)

    def view(self) -> Element:
        search = TextField(self.tr("Search"), self._sought, self._search, self._enter, style="wide")
        file = TextField(
            self.tr("Path of a mod or a pack"),
            self._file,
            partial(setattr, self, "_file"),
            self._open,
            style="wide",
        )
        hint = self.tr("You can also drop a wheel, a zip file, a folder or a pack on this window.")
        return Column(
            Text(self.tr("Get mods"), "title accent"),
            Column(search if self._indexes else "", self._list()),
            Column(
                Row(file, Button(self.tr("Install the file"), self._open), style="bottom"),
                Text(hint, "small dim"),
            ),
            *self.installer.host.parts("get_mods").values(),
            Row(
                Button(self.tr("Back"), self.on_back),
                Button(self.tr("Indexes"), partial(self.installer.host.show, "indexes")),
            ),
            style="panel solid wide",
        )

    def _list(self) -> Element:
        if self._indexes is None:
            return Button(self.tr("Ask the indexes again"), self._ask)
        if not self._indexes:
            return paragraph(
                self.tr("You have no index yet. An index is where mods are published.")
            )
        if not self._found:
            return paragraph(
                self.tr(
                    "Nothing new is listed. To ask for a mod by its name, type it and press Enter."
                ),
                "dim",
            )
        rows = [
            Row(
                Button(name, partial(self._add, name), "wide"),
                paragraph(self._offered[name], "small dim"),
            )
            for name in self._found[: self._most]
        ]
        more = partial(setattr, self, "_most", self._most + _AT_ONCE)
        return Scroll(
            Column(
                *rows,
                Button(self.tr("More"), more) if len(self._found) > self._most else "",
                style="left",
            )
        )

    def _keep_fresh(self) -> None:
        installer = self.installer
        if (
            self._changes != installer.changes
            and self.player.hud.focus is self
            and not installer.is_busy
        ):
            self._file = ""  # It has been installed.
            self._ask()

    def _ask(self) -> None:
        self._changes, self._indexes = self.installer.changes, None
        self.installer.consult(lambda mods: (mods.indexes(), mods.available()), self._take)

    def _take(self, answer: tuple[list[str], dict[str, str]]) -> None:
        self._indexes, self._offered = answer
        self._search(self._sought)

    def _search(self, text: str) -> None:
        self._sought, self._most = text, _AT_ONCE
        words = text.casefold().replace("_", " ").split()
        self._found = [name for name in self._offered if all(each in name for each in words)]

    def _enter(self) -> None:
        if typed := self._sought.strip():
            self._add(self._found[0] if self._found and typed not in self._found else typed)

    def _add(self, name: str) -> None:
        have = self.tr("You have it already")
        self.installer.propose(lambda mods: mods.add(name), self.tr("Install"), if_none=have)

    def _open(self) -> None:
        # A file manager's "Copy as path" adds the quotes.
        if typed := self._file.strip().strip("\"'"):
            install_file(self.installer, Path(os.path.expanduser(typed)))  # noqa: PTH111


@dataclass(eq=False)
class Indexes(Widget):
    """The places from which code may come. Only the player adds one."""

    installer: Installer

    def begin_play(self, scope: Scope) -> None:
        self._typed = ""
        self._read()

    def view(self) -> Element:
        rows = [Row(paragraph(each), self._remove_button(each)) for each in self._places]
        about = self.tr(
            "An index is a web address, or a folder of wheels, where mods are published. "
            "Mods are fetched only from these, whatever a server or a save asks for."
        )
        label, is_secret = self.tr("Address or folder"), "@" in self._typed
        field = TextField(
            label, self._typed, partial(setattr, self, "_typed"), self._add, is_secret, "wide"
        )
        return Column(
            Text(self.tr("Indexes"), "title accent"),
            paragraph(about, "dim"),
            Scroll(Column(*rows, style="even")),
            Row(field, Button(self.tr("Add"), self._add), style="bottom"),
            Button(self.tr("Back"), self.on_back),
            style="panel solid wide",
        )

    def _remove_button(self, place: str) -> Element:
        if place not in self._own:
            return Text(self.tr("The game's own"), "small dim")
        label, face = self.tr("Remove {place}", place=place), Text(self.tr("Remove"), "small")
        return Button(label, partial(self._remove, place), face=face)

    def _read(self) -> None:
        engine = self.world.game.engine
        self._places, self._own = list[str](), tuple[str, ...]()
        try:
            self._places = Mods(engine).indexes()
            self._own = read_lock(mod_places(engine).project_file.parent).indexes
        except GameFeaturesError as error:
            self.installer.host.tell(str(error), good=False)

    def _add(self) -> None:
        def added() -> None:
            self._typed = ""
            self._read()

        if typed := self._typed.strip().strip("\"'"):
            self.installer.consult(
                Mods.add_indexes, partial(self.installer.apply, then=added), [typed]
            )

    def _remove(self, place: str) -> None:
        apply = partial(self.installer.apply, then=self._read)
        self.installer.consult(lambda mods: mods.remove_index(place), apply)
