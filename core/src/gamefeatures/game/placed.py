"""Keeps a map's objects true to the features that give their classes a meaning."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from gamefeatures.basics.errors import PLUGIN_ERRORS
from gamefeatures.basics.scope import Scope
from gamefeatures.world.actor import Actor, Position, shifted
from gamefeatures.world.level_reader import Content
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World

Author = tuple[str | None, object]
"""The feature whose template an object is made from, and that file's table. Scenery has neither."""


@dataclass(eq=False)
class _Object:
    level_scope: Scope
    level: str
    content: Content
    index: int
    offset: Position
    life: Scope
    """Owns the actor."""
    author: Author
    bound: bool = False


class PlacedObjects:
    """An object leaves with its class's feature, and is scenery until that comes back."""

    def __init__(
        self,
        world: World,
        template: Callable[[Content, int], ActorTemplate],
        author: Callable[[Content, int], Author],
    ) -> None:
        self._world, self._template, self._author = world, template, author
        self._objects: dict[_Object, None] = {}

    def create(
        self,
        scope: Scope,
        level: str,
        content: Content,
        index: int,
        offset: Position,
        made: tuple[ActorTemplate, Author],
    ) -> Actor | None:
        placed = _Object(scope, level, content, index, offset, scope.child(), made[1])
        scope._record("object", "", lambda: self._objects.pop(placed))
        self._objects[placed] = None
        return self._create(placed, made[0])

    def bind(self) -> None:
        """Hand the objects that were made ahead of their features over to them."""
        for placed in self._objects:
            self._bind(placed)

    def follow_features(self) -> None:
        faults = self._world._faults
        for placed in list(self._objects):
            try:
                author = self._author(placed.content, placed.index)
                if (
                    author == placed.author and not placed.life.closed
                ) or placed.level_scope.closed:
                    continue
                faults.close(placed.life)
                placed.life, placed.author, placed.bound = (
                    placed.level_scope.child(),
                    author,
                    False,
                )
                if actor := self._create(placed, self._template(placed.content, placed.index)):
                    self._world._lifecycle.start([actor])
            except PLUGIN_ERRORS as error:
                faults.report(error, placed.life, f"an object of {placed.level}")

    def _create(self, placed: _Object, template: ActorTemplate) -> Actor | None:
        self._bind(placed)
        position = template.position and shifted(placed.offset, template.position)
        lifecycle = self._world._lifecycle
        return lifecycle.create_for_level(
            placed.life, template, placed.level, placed.index, position
        )

    def _bind(self, placed: _Object) -> None:
        feature = placed.author[0]
        home = self._world.scope_of(feature) if feature and not placed.bound else None
        if home is not None and not placed.life.closed:
            life, placed.bound = placed.life, True
            life._hand_to(home.feature)
            for actor in life._entries.values():
                if isinstance(actor, Actor) and actor._scope_ is not None:
                    actor._scope_._hand_to(home.feature)
            home._own(life)
            life._partner = home
