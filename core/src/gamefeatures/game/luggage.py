"""What a game takes from one world to the next."""

from gamefeatures.basics.scope import GAME, HOST, Scope
from gamefeatures.players.actors import Controller, GameMode, GameState, PlayerState
from gamefeatures.players.roster import Roster
from gamefeatures.world.actor import Actor
from gamefeatures.world.inheritance import Inheritance
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World


class Luggage:
    """Packed while the old world still stands, and unpacked once it has closed.

    A kept actor ends play with its world like any other, so nothing of that world clings to it.
    The same object then starts a new life, and its components inherit their old values.
    """

    def __init__(self, world: World, roster: Roster, seamless: bool, to_authority: bool) -> None:
        self._seamless = seamless
        # A feature's bots are its contribution, and leave with it unless it keeps them.
        self._players = [
            (player, player.pawn if player.pawn and player.pawn.kept else None)
            for player in roster.players
            if player._spawner_.feature.name in (GAME, HOST) or player.kept
            # After hard travel, clients join again by themselves.
            if seamless or (player.local and to_authority)
        ]
        with_players = {id(pawn) for _, pawn in self._players}
        self._actors = [
            (actor, [each for each in actor.components if not each._holders_])
            for actor in (world.actors() if seamless else ())
            if actor.kept
            and id(actor) not in with_players
            and not isinstance(actor, Controller | PlayerState | GameMode | GameState)
        ]
        self._inheritance = Inheritance()
        if seamless:
            people = [a for player, pawn in self._players for a in (player, player.state, pawn)]
            self._inheritance.note(filter(None, (*people, *(actor for actor, _ in self._actors))))

    def unpack(self, world: World, roster: Roster, scope: Scope) -> None:
        """Put players and kept actors in the new world. Pawns follow when the roster spawns."""
        if not self._seamless:
            for player, _ in self._players:
                roster.join(scope, player.name, player.bot)
            return
        arrivals: list[Actor] = []
        for actor, components in self._actors:
            template = ActorTemplate(type=type(actor), tags=actor._own_tags_)
            for component in components:
                component._renew_()
            world._lifecycle.create(scope, Actor, components, template, traveller=actor)
            actor._keep_(actor.scope)
            arrivals.append(actor)
        world._lifecycle.start(arrivals)
        for player, pawn in self._players:
            roster.join(scope, player.name, player.bot, player.local, player, pawn)

    def inheritance(self) -> Inheritance:
        self._inheritance.settle(same_actors=True)
        return self._inheritance
