"""The action that places actors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import Tag
from gamefeatures.kernel.features.action import WorldAction
from gamefeatures.kernel.world.actor import Actor, shifted
from gamefeatures.kernel.world.origins import code_label
from gamefeatures.kernel.world.templates import ActorTemplate

if TYPE_CHECKING:
    from gamefeatures.game.world import World


class SpawnActors(WorldAction):
    """Spawn actors at their own positions; or, with `at`, at each map marker that has that tag."""

    actors: tuple[ActorTemplate, ...]
    """What to spawn. The actors leave with the feature."""
    at: Tag | None = None
    """A tag. If given, the actors are spawned at each actor of a map or level that has it.

    Their own positions then count from that marker.
    """

    def add_to_world(self, world: World, scope: Scope) -> None:
        if self.at is None:
            self._spawn(world, scope, ())
        else:
            world.each(scope, Actor, self._spawn_at_marker)

    def _spawn_at_marker(self, marker: Actor, scope: Scope) -> None:
        if self.at and marker.level is not None and marker.tags.has(self.at):
            self._spawn(marker.world, scope, marker.position or ())

    def _spawn(self, world: World, scope: Scope, at: tuple[float, ...]) -> None:
        kernel, made = world.kernel, []
        for template in filter(lambda each: kernel.authority.decides(each.type), self.actors):
            kernel.actors.check_may_spawn(template.type)
            position = shifted(at, template.position or ()) or None
            origin = kernel.origins.claim(template.name or code_label(template.type))
            if not (origin and origin.spent):
                made.append(
                    kernel.actors.create(scope, Actor, (), template, position, origin=origin)
                )
        kernel.actors.start_unless_held(made)
