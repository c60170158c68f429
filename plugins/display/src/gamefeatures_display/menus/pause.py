"""The pause menu."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gamefeatures import Button, Column, Element, Request, Row, Scope, Text
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.draft import Draft
from gamefeatures_display.menus.wishes import ToMenu, start_of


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
