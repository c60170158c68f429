"""The main menu."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from gamefeatures import Button, Column, DataError, Element, GameUrl, Row, Scope, Text, translatable
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.events import Quit, Start, start_of
from gamefeatures_display.menus.prompt import Field, Prompt
from gamefeatures_display.menus.selection import Selection, is_password

_HOST = translatable("Host a game. 0.0.0.0 lets other machines in")
_JOIN = translatable("Join a game. To give your name, add ?name=Ada to the address")


@dataclass
class MainMenu(Chooser):
    """The menu that starts, hosts or joins a game."""

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self._switches: dict[str, bool] = {}
        self.offer(Start(""))

    def offer(self, start: Start) -> None:
        """Begin from earlier choices, or if those no longer work, from the first map that does."""
        enabled = [self.engine.features.register(each) for each in start.enable]
        self.look_for_choices()
        url, first = GameUrl.parse(start.url), self.maps[0].id if self.maps else ""
        switches = dict.fromkeys(enabled, True) | dict.fromkeys(start.disable, False)
        options = {key: value for key, value in url.options.items() if not is_password(key)}
        self._own_address = options.pop("listen", "") or "127.0.0.1:7777"
        name = {key: value for key, value in options.items() if key == "name"}
        server = GameUrl(url.scheme, url.host, url.port, options=name)
        self._server = str(server) if url.host else "localhost:7777"
        earlier = Selection(url.map or first, start.experience, switches, options)
        any(map(self.choose, (earlier, *(Selection(each.id) for each in self.maps))))

    def chosen(self, selection: Selection) -> None:
        """Take on the fonts and translations that are chosen, but no part of a game."""
        game, features = self.world.game, self.engine.features
        chosen = (
            [features[each.name] for each in self.explanation.features] if self.explanation else []
        )
        names = [each.name for each in chosen if each.cosmetic and not each.requires]
        off = [name for name in selection.disable if name in features and features[name].cosmetic]
        if (switches := dict.fromkeys(names, True) | dict.fromkeys(off, False)) != self._switches:
            self._switches = switches
            game.set_experience(enable=names, disable=off, wait=False)

    def view(self) -> Element:
        online = (
            Button(self.tr("Host"), lambda: self._ask(_HOST, self._own_address, self._host)),
            Button(self.tr("Join"), lambda: self._ask(_JOIN, self._server, self._join)),
        )
        return Column(
            Row(Text("game", "huge"), Text("features", "huge accent"), style="tight"),
            self.lists(),
            Row(
                Button(self.tr("Quit"), lambda: self.world.emit(Quit())),
                *self.entries(),
                Button(
                    self.tr("Start"), lambda: self.world.emit(start_of(self.selection)), "primary"
                ),
                *(online if "net" in self.engine.features else ()),
            ),
            style="wide",
        )

    def _ask(self, title: str, address: str, accept: Callable[[str, str], None]) -> None:
        fields = (
            Field(self.tr("Address"), address),
            Field(self.tr("Password, if any (Tab)"), secret=True),
        )
        self.player.hud.add(self.world.scope, Prompt(self.tr(title), fields, accept))

    def _host(self, address: str, password: str) -> None:
        listen, _, more = address.partition("?")
        selection = replace(
            self.selection, options={**self.selection.options, "listen": listen.strip()}
        )
        url = _with_password(GameUrl.parse(f"{selection.url}?{more}"), password)
        self.world.emit(replace(start_of(selection), url=url))

    def _join(self, address: str, password: str) -> None:
        if not (url := GameUrl.parse(address or "localhost")).host:
            raise DataError(self.tr("Give the server's name and port, such as myserver:7777."))
        self.world.emit(Start(_with_password(url, password), enable=self.selection.enable))


def _with_password(url: GameUrl, password: str) -> str:
    return str(replace(url, options={**url.options, "password": password}) if password else url)
