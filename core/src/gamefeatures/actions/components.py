"""The action that gives actors components."""

from gamefeatures.basics.scope import Scope
from gamefeatures.features.action import WorldAction
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component
from gamefeatures.world.rules import Supply
from gamefeatures.world.templates import check_distinct
from gamefeatures.world.world import World


class AddComponents(WorldAction):
    """Give each matching actor, now or later, its own copy of some components.

    An actor that was spawned with a component of the same class keeps its own.
    """

    to: type[Actor] | type[Component]
    components: tuple[Component, ...]

    def __post_init__(self) -> None:
        check_distinct(self.components)

    def add_to_world(self, world: World, scope: Scope) -> None:
        Supply(world, scope, self.to, self.components)
