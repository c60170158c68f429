"""The main menu and the pause menu, and the events by which they ask the host for things."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from gamefeatures import Button, Column, Element, GameUrl, Request, Row, Scope, Text
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.draft import Draft
from gamefeatures_display.menus.prompt import Prompt

_FOR_ONE_GAME = ("listen", "password")


@dataclass(frozen=True)
class Start:
    url: str
    experience: str | None = None
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()


@dataclass(frozen=True)
class ToMenu:
    choices: Start | None = None


class Quit:
    pass


@dataclass
class MainMenu(Chooser):
    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self.offer(Start(""))

    def offer(self, start: Start) -> None:
        """Begin from earlier choices, or if those no longer work, from the first map that does."""
        url, first = GameUrl.parse(start.url), self.maps[0].id if self.maps else ""
        enabled = (self.engine.features.register(each) for each in start.enable)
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


@dataclass
class PauseMenu(Chooser):
    """Changes the running game with each choice. Only another map means starting again."""

    slot = "HUD.Layer.Menu"

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self._request: Request | None = None
        self._follow_game()

    def chosen(self, draft: Draft) -> None:
        game = self.world.game
        if draft.map != self.draft.map and game.online:
            url = replace(
                draft, options={**draft.options, "experience": draft.experience or ""}
            ).url
            self._request = game.travel(url, seamless=True, wait=False)
        elif draft.map != self.draft.map:
            self.world.emit(start_of(draft))
        elif draft != self.draft:
            self._request = game.set_experience(
                None if draft.experience == game.experience else draft.experience,
                enable=draft.enable,
                disable=draft.disable,
                options=dict(draft.options.items() - game.url.options.items()),
                wait=False,
            )

    def view(self) -> Element:
        request = self._request
        if request is not None and request.done:
            self._request = None
            if request.error is not None:
                self._follow_game()
                self.message, self.is_trouble = str(request.error), True
        busy = self._request.waiting_for if self._request else ""
        return Column(
            Text("The game goes on" if self.world.game.online else "Paused", "huge"),
            self.lists() if not self.world.game.following else "",
            Row(
                Button("Leave", lambda: self.world.emit(ToMenu(start_of(self.draft)))),
                Button("Resume", lambda: self.player.hud.remove(self), "primary"),
            ),
            Text(busy or " ", "small dim"),
        )

    def _follow_game(self) -> None:
        game = self.world.game
        options = {key: value for key, value in game.url.options.items() if key != "experience"}
        if not game.following:
            # An experience that the map chose is left to the next map to choose.
            picked = None if game.experience_source == "map" else game.experience
            self.draft = Draft(game.map, picked, game.switches, options)
            self.choose(self.draft)


def start_of(draft: Draft) -> Start:
    return Start(draft.url, draft.experience, draft.enable, draft.disable)
