"""The pause menu."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gamefeatures import Button, Column, Element, Request, Row, Scope, Text
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.events import ToMenu, start_of
from gamefeatures_display.menus.selection import Selection


@dataclass
class PauseMenu(Chooser):
    """The menu over a running game. A choice applies at once; only another map starts again."""

    slot = "HUD.Layer.Menu"

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self._requests: list[Request] = []
        """Those that have not been seen to end. They take effect in this order."""
        self._follow_game()

    def chosen(self, selection: Selection) -> None:
        game = self.world.game
        if selection.map != self.selection.map and game.online:
            url = replace(
                selection, options={**selection.options, "experience": selection.experience or ""}
            ).url
            self._requests.append(game.travel(url, seamless=True, wait=False))
        elif selection.map != self.selection.map:
            self.world.emit(start_of(selection))
        elif selection != self.selection:
            # Going back to what the game has now is a change too, while a request is on its way.
            unchanged = game.url.options.items() & self.selection.options.items()
            stays = selection.experience == game.experience and not self._requests
            request = game.set_experience(
                None if stays else selection.experience,
                enable=selection.enable,
                disable=selection.disable,
                options={k: v for k, v in selection.options.items() if (k, v) not in unchanged},
                wait=False,
            )
            self._requests.append(request)

    def view(self) -> Element:
        if all(each.done for each in self._requests):
            errors, self._requests = [each.error for each in self._requests if each.error], []
            if errors:
                self._follow_game()
                self.message, self.is_error = str(errors[0]), True
        busy = next((each.waiting_for for each in self._requests if not each.done), "")
        return Column(
            Text(self.tr("The game goes on" if self.world.game.online else "Paused"), "huge"),
            self.lists() if not self.world.game.following else "",
            Row(
                Button(self.tr("Leave"), lambda: self.world.emit(ToMenu(start_of(self.selection)))),
                Button(self.tr("Resume"), lambda: self.player.hud.remove(self), "primary"),
                *self.entries(),
            ),
            Text(busy or " ", "small dim"),
        )

    def _follow_game(self) -> None:
        game = self.world.game
        options = {key: value for key, value in game.url.options.items() if key != "experience"}
        if not game.following:
            # An experience that the map chose is left to the next map to choose.
            picked = None if game.experience_source == "map" else game.experience
            self.selection = Selection(game.map, picked, game.switches, options)
            self.choose(self.selection)
