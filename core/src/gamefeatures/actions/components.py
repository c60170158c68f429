"""The action that gives actors components."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.features.action import WorldAction
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.rules import AddComponentsRule, are_inert
from gamefeatures.kernel.world.templates import check_distinct

if TYPE_CHECKING:
    from gamefeatures.game.world import World


class AddComponents(WorldAction):
    """Give each matching actor, now or later, its own copy of some components.

    An actor that was spawned with a component of the same class keeps its own.
    """

    to: type[Actor] | type[Component]
    """The class of the actors, or a component that they have."""
    components: tuple[Component, ...]
    """The components to copy. Each class may be listed only once."""

    def __post_init__(self) -> None:
        check_distinct(self.components)

    def add_to_world(self, world: World, scope: Scope) -> None:
        AddComponentsRule(world.kernel, scope, self.to, self.components)

    def _is_inert_(self, kernel: Kernel | None) -> bool:
        classes = map(type, self.components)
        return type(self) is AddComponents and (kernel is None or are_inert(kernel, classes))
