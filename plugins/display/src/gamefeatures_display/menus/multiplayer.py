"""The screen from which a player hosts or joins a game."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from gamefeatures import (
    Button,
    Column,
    Element,
    GameFeaturesError,
    GameUrl,
    Row,
    Scope,
    Text,
    TextField,
    translatable,
)
from gamefeatures_display.menus.events import Start
from gamefeatures_display.menus.page import Page
from gamefeatures_display.menus.selection import is_password

_USUAL = {"name": "", "server": "localhost:7777", "listen": "127.0.0.1:7777"}


@dataclass
class MultiplayerPage(Page):
    """A name, a password and two addresses. All but the password are remembered."""

    name = "multiplayer"
    heading = translatable("Multiplayer")
    has_main_button = True

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        return {"player": self._player, "join": self._joining, "host": self._hosting}

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self.hosting: dict[str, str] = {}
        self._file = self.front.choices.file
        self._typed = {key: self._file.get(key, usual) for key, usual in _USUAL.items()}

    def _player(self) -> Element:
        return Column(
            self._field("name", self.tr("Your name")),
            self._field("password", self.tr("Password, if any")),
        )

    def _joining(self) -> Element:
        return Column(
            self._field("server", self.tr("Server"), self._join),
            Button(self.tr("Join"), self._join, "primary"),
            style="right",
        )

    def _hosting(self) -> Element:
        saved = Button(self.tr("Host a saved game"), partial(self._host, "load"))
        return Column(
            self._field("listen", self.tr("Your address"), self._host),
            Text(self.tr("0.0.0.0:7777 lets other machines in."), "small dim"),
            Row(
                saved if self.front.makers("load") else "",
                Button(self.tr("Host"), self._host, "primary"),
            ),
            style="right",
        )

    def _field(self, key: str, label: str, enter: Callable[[], None] | None = None) -> Element:
        text = self._typed.get(key, "")
        secret = "password" in f"{key} {text}".casefold()  # An address may hold one too.
        return TextField(label, text, partial(self._typed.__setitem__, key), enter, secret, "wide")

    def _join(self) -> None:
        if (url := self._parsed(self._typed["server"])) is None:
            return
        if not url.host:
            self.problem = self.tr("Give the server's name and port, such as myserver:7777.")
            return
        public = {key: text for key, text in url.options.items() if not is_password(key)}
        self._file.update(name=self._typed["name"], server=str(replace(url, options=public)))
        url = replace(url, options={**url.options, **self._options()})
        self.front.next = Start(str(url), enable=self.front.choices.new_game().enable)

    def _host(self, screen: str = "new_game") -> None:
        listen, _, more = self._typed["listen"].strip().partition("?")
        if (url := self._parsed(f"?{more}")) is not None:
            self._file.update(name=self._typed["name"], listen=listen)
            self.hosting = {**url.options, "listen": listen, **self._options()}
            self.front.show(screen)

    def _parsed(self, text: str) -> GameUrl | None:
        try:
            self.problem = ""
            return GameUrl.parse(text)
        except GameFeaturesError as error:
            self.problem = str(error)
            return None

    def _options(self) -> dict[str, str]:
        given = {"name": self._typed["name"].strip(), "password": self._typed.get("password", "")}
        return {key: text for key, text in given.items() if text}
