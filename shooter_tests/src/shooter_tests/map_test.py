"""A base for pytest tests of shooter maps."""

from __future__ import annotations

from collections.abc import Sequence

from gamefeatures import Engine, Game, PlayerStart
from gamefeatures.testing import advance_until
from gamefeatures_topdown import Space, position_of
from shooter_core import Match, Objective

_HERO_RADIUS = 14.0


class MapTest:
    """A base for pytest tests of an arena: `class TestYard(MapTest): map = "/mine/yard"`."""

    map: str
    """The map's URL."""
    enable: Sequence[str] = ()
    """The loose features that the map needs."""

    def _open(self, engine: Engine, experience: str, options: str) -> Game:
        return engine.open(self.map + options, experience=experience, enable=self.enable)

    def test_every_start_and_objective_can_be_reached(self, feature_engine: Engine) -> None:
        """Fail unless a hero can walk from the first start to all others and to each objective."""
        world = self._open(feature_engine, "shooter_core/control_points", "?bots=0").world
        places = [*world.actors(PlayerStart), *world.actors(Objective)]
        assert world.actors(PlayerStart), "The map has no PlayerStart."
        start, space = position_of(places[0]), world[Space]
        cut_off = [
            e.position for e in places if not space.path(start, position_of(e), _HERO_RADIUS)
        ]
        assert not cut_off, f"There is no way from {start} to {cut_off}."

    def test_bots_find_each_other(self, feature_engine: Engine) -> None:
        """Fail unless six bots bring about an elimination within two minutes of game time."""
        game = self._open(feature_engine, "shooter_core/elimination", "?bots=6")
        advance_until(game, lambda: Match.of(game.world).eliminations, seconds=120)
