"""The main menu and the pause menu, and the events by which they ask the host for things."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Button, Column, Element, GameUrl, Request, Row, Scope, Text
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.draft import Draft


@dataclass(frozen=True)
class Start:
    url: str
    experience: str | None = None
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()


class ToMenu:
    pass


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
        switches = dict.fromkeys(start.enable, True) | dict.fromkeys(start.disable, False)
        earlier = Draft(url.map or first, start.experience, switches, url.options)
        any(map(self.choose, (earlier, *(Draft(each.id) for each in self.maps))))

    def view(self) -> Element:
        return Column(
            Row(Text("game", "huge"), Text("features", "huge accent"), style="tight"),
            self.lists(),
            Row(
                Button("Quit", lambda: self.world.emit(Quit())),
                Button("Start", lambda: self.world.emit(start_of(self.draft)), "primary"),
            ),
            style="wide",
        )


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
        if draft.map != self.draft.map:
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
            Text("Paused", "huge"),
            self.lists(),
            Row(
                Button("Leave", lambda: self.world.emit(ToMenu())),
                Button("Resume", lambda: self.player.hud.remove(self), "primary"),
            ),
            Text(busy or " ", "small dim"),
        )

    def _follow_game(self) -> None:
        game = self.world.game
        options = {key: value for key, value in game.url.options.items() if key != "experience"}
        self.draft = Draft(game.map, game.experience, game.switches, options)
        self.choose(self.draft)


def start_of(draft: Draft) -> Start:
    return Start(draft.url, draft.experience, draft.enable, draft.disable)
