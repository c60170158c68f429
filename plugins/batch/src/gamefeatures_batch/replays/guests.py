"""The players whose coming, going and input a replay must hold."""

from __future__ import annotations

from collections.abc import Callable

from gamefeatures import Controller, Game, Scope
from gamefeatures.mirror import origin_of

_NO_FEATURE = ("(game)", "(host)")


class Guests:
    """Numbers them in order of arrival. A feature's own bots are none of them: they play again."""

    def __init__(
        self, game: Game, scope: Scope, meet: Callable[[int, Controller, Scope], object]
    ) -> None:
        self.players: dict[int, Controller] = {}
        self.count = 0
        self.world = game.world
        self._game, self._scope, self._meet = game, scope, meet

    def attend(self) -> None:
        """Meet the players of the game's present world, now and later."""
        self.world = self._game.world
        self.world.each(self.world.scope.child(until=self._scope), Controller, self._greet)

    def _greet(self, player: Controller, scope: Scope) -> None:
        if origin_of(player).feature in _NO_FEATURE:
            number = self.count = self.count + 1
            self.players[number] = player
            scope.defer(lambda: self.players.pop(number))
            self._meet(number, player, scope)
