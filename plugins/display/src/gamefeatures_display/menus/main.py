"""The main menu."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from gamefeatures import Button, Column, Element, GameUrl, Row, Scope, Text
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.draft import Draft
from gamefeatures_display.menus.prompt import Prompt
from gamefeatures_display.menus.wishes import Quit, Start, start_of

_FOR_ONE_GAME = ("listen", "password")


@dataclass
class MainMenu(Chooser):
    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self.offer(Start(""))

    def offer(self, start: Start) -> None:
        """Begin from earlier choices, or if those no longer work, from the first map that does."""
        enabled = [self.engine.features.register(each) for each in start.enable]
        self.look_for_choices()
        url, first = GameUrl.parse(start.url), self.maps[0].id if self.maps else ""
        switches = dict.fromkeys(enabled, True) | dict.fromkeys(start.disable, False)
        options = {key: value for key, value in url.options.items() if key not in _FOR_ONE_GAME}
        earlier = Draft(url.map or first, start.experience, switches, options)
        any(map(self.choose, (earlier, *(Draft(each.id) for each in self.maps))))

    def view(self) -> Element:
        host = "Listen on this address. 0.0.0.0 lets other machines in"
        join = "The server's address. Add ?name=Ada, or ?password=..."
        online = (
            Button("Host", lambda: self._ask(host, "127.0.0.1:7777", self._hosting)),
            Button("Join", lambda: self._ask(join, "localhost:7777", self._joining)),
        )
        return Column(
            Row(Text("game", "huge"), Text("features", "huge accent"), style="tight"),
            self.lists(),
            Row(
                Button("Quit", lambda: self.world.emit(Quit())),
                Button("Start", lambda: self.world.emit(start_of(self.draft)), "primary"),
                *(online if "net" in self.engine.features else ()),
            ),
            style="wide",
        )

    def _ask(self, title: str, text: str, accept: Callable[[str], Start]) -> None:
        self.player.hud.add(
            self.world.scope, Prompt(title, text, lambda t: self.world.emit(accept(t)))
        )

    def _hosting(self, address: str) -> Start:
        return start_of(replace(self.draft, options={**self.draft.options, "listen": address}))

    def _joining(self, address: str) -> Start:
        return Start(address or "localhost", enable=self.draft.enable)
