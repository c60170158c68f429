"""The action that places actors."""

from gamefeatures.basics.scope import Scope
from gamefeatures.basics.tags import Tag
from gamefeatures.features.action import WorldAction
from gamefeatures.world.actor import Actor, shifted
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World


class SpawnActors(WorldAction):
    """Spawn actors at their own positions; or, with `at`, at each map marker that has that tag."""

    actors: tuple[ActorTemplate, ...]
    at: Tag | None = None

    def add_to_world(self, world: World, scope: Scope) -> None:
        if self.at is None:
            self._spawn(world, scope, ())
        else:
            world.each(scope, Actor, self._spawn_at_marker)

    def _spawn_at_marker(self, marker: Actor, scope: Scope) -> None:
        if self.at and marker.level is not None and marker.tags.has(self.at):
            self._spawn(marker.world, scope, marker.position or ())

    def _spawn(self, world: World, scope: Scope, origin: tuple[float, ...]) -> None:
        lifecycle, made = world._lifecycle, []
        for template in self.actors:
            if world.authority or not template.type.replicated:
                world._check_may_spawn(template.type)
                position = shifted(origin, template.position or ()) or None
                made.append(lifecycle.create(scope, Actor, (), template, position))
        lifecycle.start_with_level(made)
