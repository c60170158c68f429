"""The action that gives actors abilities."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from msgspec import field

from gamefeatures.abilities.ability import Ability, EffectId
from gamefeatures.abilities.amounts import AttributeName, Finite
from gamefeatures.abilities.attributes import Attribute
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.handle import Abilities
from gamefeatures.abilities.sets import AbilitySet, AbilitySetId
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.world_data import DataChanged
from gamefeatures.kernel.features.action import WorldAction
from gamefeatures.kernel.state.restore import keeping_state
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.origins import Label

if TYPE_CHECKING:
    from gamefeatures.game.world import World


class AddAbilities(WorldAction):
    """Give each matching actor, now or later, some attributes, abilities and effects."""

    to: type[Actor] | type[Component]
    """The class of the actors, or a component that they have.

    What a "PlayerState" is given outlasts that player's pawns.
    """
    attributes: dict[AttributeName, Finite | Attribute] = field(default_factory=dict)
    """Attributes to add, by name. Each is a starting value, or an `Attribute` with limits."""
    abilities: tuple[Ability, ...] = ()
    """Abilities to grant. Each actor gets its own copies."""
    effects: tuple[EffectId | Effect, ...] = ()
    """Effects to apply, as ids or written in place."""
    sets: tuple[AbilitySetId, ...] = ()
    """The ids of files under `ability_sets/`, which are granted as well."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        own = AbilitySet(attributes=self.attributes, abilities=self.abilities, effects=self.effects)
        if own != AbilitySet():
            world.each(scope, self.to, partial(_grant, own))
        for set_id in self.sets:
            self._follow(world, scope, set_id, world.kernel.origins.label_for(set_id))

    def _follow(self, world: World, scope: Scope, set_id: str, label: Label) -> None:
        """Grant a set, and again whenever a patch changes it."""
        granted, origins = scope.child(), world.kernel.origins
        grant = partial(_grant, world.data(set_id, AbilitySet))
        origins.run(origins.maker(label, granted), world.each, granted, self.to, grant)

        def grant_again(change: DataChanged) -> None:
            if change.id == set_id:
                with keeping_state(world):
                    granted.close()
                    self._follow(world, scope, set_id, label)

        world.kernel.events.listen(granted, DataChanged, grant_again)


def _grant(ability_set: AbilitySet, actor: Actor, scope: Scope) -> None:
    Abilities.of(actor).grant_set(scope, ability_set)
