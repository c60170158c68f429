"""The players whose coming, going and input a replay must hold."""

from __future__ import annotations

from collections.abc import Callable
from weakref import WeakKeyDictionary

from gamefeatures import Controller, Game, Scope
from gamefeatures.mirror import origin_of

_NO_FEATURE = ("(game)", "(host)")


class RecordedPlayers:
    """A game's players, numbered in order of arrival. A feature's own bots are left out."""

    def __init__(
        self, game: Game, scope: Scope, on_join: Callable[[int, Controller, Scope], object]
    ) -> None:
        self.present: dict[int, Controller] = {}
        self.count = 0
        self.numbers = WeakKeyDictionary[Controller, int]()
        """A player whom a refused change took away comes back as the same one."""
        self._game, self._scope, self._on_join = game, scope, on_join

    def watch_world(self) -> None:
        """Number the players of the game's present world, now and later."""
        world = self._game.world
        self.numbers.clear()
        world.each(world.scope.child(until=self._scope), Controller, self._add)

    def _add(self, player: Controller, scope: Scope) -> None:
        if origin_of(player).feature in _NO_FEATURE:
            number = self.numbers.setdefault(player, self.count + 1)
            self.count = max(self.count, number)
            self.present[number] = player
            scope.defer(lambda: self.present.pop(number))
            self._on_join(number, player, scope)
