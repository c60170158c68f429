"""The base of the screens that change what a game is made of."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gamefeatures import Column, Element, Explanation, GameFeaturesError, Request, Scope, Text
from gamefeatures_display.menus.events import start_of
from gamefeatures_display.menus.mod_rows import title_of
from gamefeatures_display.menus.page import Page, clipped
from gamefeatures_display.menus.selection import Selection

_MOST_CLASHES = 3


@dataclass
class Chooser(Page):
    """It refuses a choice that would not start, with the reason. A running game follows at once."""

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self.engine = self.front.engine
        self.selection = Selection()
        self.explanation: Explanation | None = None
        self._requests: list[Request] = []
        """Those that have not been seen to end. They take effect in this order."""
        self.start_from(self.usual())

    def usual(self) -> Selection:
        """Return the running game, or at a title the one that would start."""
        return self.front.choices.new_game() if self.front.at_title else self._running()

    def start_from(self, selection: Selection) -> None:
        self.selection = selection
        self.choose(selection)

    def choose(self, selection: Selection) -> bool:
        try:
            self.explanation, self.problem = selection.explain(self.engine), ""
        except GameFeaturesError as error:
            self.problem = str(error)
            return False
        if not self.front.at_title and selection != self.selection:
            self._change_game(selection)
        self.selection = selection
        return True

    def view(self) -> Element:
        if self._requests and all(each.done for each in self._requests):
            errors, self._requests = [each.error for each in self._requests if each.error], []
            if errors:
                self.start_from(self._running())
                self.problem = str(errors[0])
        return super().view()

    def clashes(self, of: str = "") -> Element:
        """One line for each set of rivals, however much they change. `of` picks one feature's."""
        counts: dict[tuple[str, ...], int] = {}
        for each in self.explanation.clashes if self.explanation else ():
            rivals = each.winner, *each.losers
            if not of or of in rivals:
                counts[rivals] = counts.get(rivals, 0) + 1
        lines = []
        for names, n in [*counts.items()][:_MOST_CLASHES]:
            # A line has no room for more.
            winner, *losers = (title_of(self.world.game, each) for each in names[:40])
            line = self.tr(
                "{winner} wins over {losers}: they change the same thing.",
                "{winner} wins over {losers}: they change the same {n} things.",
                winner=winner,
                losers=clipped(", ".join(losers), 1),
                n=n,
            )
            lines.append(Text(line, "warning"))
        if (n := len(counts) - len(lines)) > 0:
            lines.append(Text(self.tr("And {n} more clash.", "And {n} more clashes.", n=n), "dim"))
        return Column(*lines, style="tight") if lines else ""

    def _running(self) -> Selection:
        game = self.world.game
        options = {key: value for key, value in game.url.options.items() if key != "experience"}
        # An experience that the map chose is left to the next map to choose.
        picked = None if game.experience_source == "map" else game.experience
        return Selection(game.map, picked, game.switches, options)

    def _change_game(self, selection: Selection) -> None:
        game = self.world.game
        if selection.map != self.selection.map and game.online:
            options = {**selection.options, "experience": selection.experience or ""}
            url = replace(selection, options=options).url
            self._requests.append(game.travel(url, seamless=True, wait=False))
        elif selection.map != self.selection.map:
            self.front.next = start_of(selection)
        else:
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
