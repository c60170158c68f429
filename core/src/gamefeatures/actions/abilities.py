"""The action that gives actors abilities."""

from gamefeatures.abilities.ability import Ability
from gamefeatures.abilities.sets import AbilitySet, AbilitySetId
from gamefeatures.abilities.system import Abilities
from gamefeatures.basics.scope import Scope
from gamefeatures.features.action import WorldAction
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component
from gamefeatures.world.world import World


class AddAbilities(WorldAction):
    """Grant abilities to each matching actor. Those of a "PlayerState" outlast its pawns."""

    to: type[Actor] | type[Component]
    abilities: tuple[Ability, ...] = ()
    sets: tuple[AbilitySetId, ...] = ()

    def add_to_world(self, world: World, scope: Scope) -> None:
        for set_id in self.sets:
            world.data(set_id, AbilitySet)  # A broken file fails now, not at the first spawn.
        world.each(scope, self.to, self._grant)

    def _grant(self, actor: Actor, scope: Scope) -> None:
        abilities = Abilities.of(actor)
        abilities.grant_set(scope, AbilitySet(abilities=self.abilities))
        for set_id in self.sets:
            abilities.grant_set(scope, set_id)
