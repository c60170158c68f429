"""What a game takes from one world to the next."""

from gamefeatures.experiences.runner import ExperienceRunner
from gamefeatures.kernel.base.scope import GAME, HOST
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.fields import FieldRestorer
from gamefeatures.kernel.world.actor import Actor, mark_kept, spawner_of
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.component_lifecycle import renewed
from gamefeatures.kernel.world.ownership import is_own
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.players.actors import Controller, PlayerState


class TravelState:
    """Is captured while the old world still stands, and arrives once that has closed.

    A kept actor ends play with its world like any other, so nothing of that world clings to it.
    The same object then starts a new life, and its components get their old values.
    """

    def __init__(self, old: ExperienceRunner, seamless: bool, to_authority: bool) -> None:
        self._seamless = seamless
        # A feature's bots are its contribution, and leave with it unless it keeps them.
        self._players = {
            player: player.pawn if player.pawn and player.pawn.kept else None
            for player in old.roster.players
            if spawner_of(player).feature.name in (GAME, HOST) or player.kept
            # After hard travel, clients join again by themselves.
            if seamless or (player.local and to_authority)
        }
        people = [
            a for p, pawn in self._players.items() for a in (p, p.state, pawn) if a and seamless
        ]
        self._actors = {
            actor: [*filter(is_own, actor.components)]
            for actor in (old.world.actors() if seamless else ())
            if actor.kept
            and actor not in people
            and not isinstance(actor, Controller | PlayerState)
        }
        self._state = Capture(old.kernel, whole=True).state(only=[*people, *self._actors])

    def arrive(self, new: ExperienceRunner) -> None:
        """Put the players and the kept actors in the new world, and let it begin."""
        with new.working(), _ComponentRestorer(new.kernel, self._state):
            records = {each.id: each for each in self._state.data.actors}
            for actor, components in self._actors.items():
                template = ActorTemplate(type=type(actor), tags=records[actor.id].tags)
                own = [*map(renewed, components)]
                new.kernel.actors.create(new.scope, Actor, own, template, reuse=actor)
                mark_kept(actor, actor.scope)
            new.kernel.actors.start([*self._actors])
            for player, pawn in self._players.items():
                reuse = (player, pawn) if self._seamless else ()
                who = player.name, player.bot, player.local
                new.roster.join(new.scope, *who, *reuse, identity=player.identity)
            new.begin()
        new.finish_resuming()


class _ComponentRestorer(FieldRestorer):
    """Leaves the actors themselves alone: they have their fields, and a pawn has a new place."""

    def fill(self, part: Actor | Component) -> None:
        if isinstance(part, Component) or self.record_of(part) is None:
            super().fill(part)
