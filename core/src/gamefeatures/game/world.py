"""The world that features see: the kernel's, with the layers that load on first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from gamefeatures.kernel.activation.delayed_removal import LeaveDelays
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.kernel import Surroundings
from gamefeatures.kernel.world.world import BaseWorld
from gamefeatures.maps.map_actors import MapActors
from gamefeatures.players.commands import Commands

if TYPE_CHECKING:
    from gamefeatures.abilities.cues import Cue
    from gamefeatures.game.game import Game
    from gamefeatures.maps.levels import Levels
    from gamefeatures.players.actors import Controller

T = TypeVar("T")


class World(BaseWorld):
    """The actors, time, events, services and data of one game. `engine.open` makes one."""

    game: Game
    """The game that this world belongs to. It outlasts the world, which travel replaces."""

    def __init__(self, game: Game, given: Surroundings) -> None:
        """:meta private:"""
        super().__init__(given)
        self.game = game

    @property
    def levels(self) -> Levels:
        """The streamed levels that are visible, and the way to load others."""
        from gamefeatures.maps.levels import Levels

        return self.kernel.extension(Levels)

    def map_object(self, id: int, level: str | None) -> Actor | None:
        """Return the living actor of the object that has this id in a map or a level.

        :meta private:
        """
        return self.kernel.extension(MapActors).by_object_id(level, id)

    def cue(self, tag: str, actor: Actor, source: Actor | None = None, **amounts: float) -> None:
        """Play a cue at an actor. With no handler, nothing happens."""
        from gamefeatures.abilities.cues import Cues

        cues = self.kernel.extension(Cues)
        with self.kernel.activity:
            cues.play(tag, actor, "played", source, amounts, cues.predicting is actor)

    def on_cue(self, scope: Scope, tag: str, handler: Callable[[Cue], object]) -> None:
        """Handle the cues with this tag, until `scope` closes.

        The handler also gets the cues of descendant tags that have no handler nearer to them.
        """
        from gamefeatures.abilities.cues import Cues

        self.kernel.extension(Cues).handle(scope, tag, handler)

    def on_command(
        self, scope: Scope, cls: type[T], handler: Callable[[Controller, T], object]
    ) -> None:
        """Handle what players `send` of exactly this dataclass. It runs on the authority only.

        A class has one handler. If that raises, it is a fault, and the handler stays.
        """
        Commands.of(self).handle(scope, cls, handler)

    def before_leaving(self, scope: Scope, call: Callable[[Scope], object]) -> None:
        """Delay the removal of the scope's feature, for example to fade something out.

        When the feature is about to leave, `call` is given a scope. The feature stays until you
        close that scope, or until the engine's `leave_seconds` have passed. A rollback, a clash or
        the end of the game does not wait.
        """
        self.kernel.extension(LeaveDelays).add(scope, call)
