"""The action that gives actors abilities."""

from msgspec import field

from gamefeatures.abilities.ability import Ability, EffectId
from gamefeatures.abilities.amounts import AttributeName, Finite
from gamefeatures.abilities.attributes import Attribute
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.sets import AbilitySet, AbilitySetId
from gamefeatures.abilities.system import Abilities
from gamefeatures.basics.scope import Scope
from gamefeatures.features.action import WorldAction
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component
from gamefeatures.world.world import World


class AddAbilities(WorldAction):
    """Grant an ability set's worth to each matching actor. On a "PlayerState" it outlasts pawns."""

    to: type[Actor] | type[Component]
    attributes: dict[AttributeName, Finite | Attribute] = field(default_factory=dict)
    abilities: tuple[Ability, ...] = ()
    effects: tuple[EffectId | Effect, ...] = ()
    sets: tuple[AbilitySetId, ...] = ()

    def add_to_world(self, world: World, scope: Scope) -> None:
        for set_id in self.sets:
            world.data(set_id, AbilitySet)  # A broken file fails now, not at the first spawn.
        world.each(scope, self.to, self._grant)

    def _grant(self, actor: Actor, scope: Scope) -> None:
        abilities = Abilities.of(actor)
        abilities.grant_set(
            scope,
            AbilitySet(attributes=self.attributes, abilities=self.abilities, effects=self.effects),
        )
        for set_id in self.sets:
            abilities.grant_set(scope, set_id)
