"""Tags that follow a player from pawn to pawn."""

from collections.abc import Iterable
from functools import partial

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import as_tags, is_under
from gamefeatures.kernel.world.actor import Actor


class CarriedTags:
    """Tags that move to whichever actor a player acts through."""

    def __init__(self, scope: Scope, tags: Iterable[str]) -> None:
        self._tags = as_tags(tags)
        self._home = scope.child()
        self._held: Scope | None = None
        self._given: list[str] = []

    def count(self, tag: str) -> int:
        """Return how many of the tags now held are `tag` or its descendants."""
        return sum(is_under(given, tag) for given in self._given)

    def move_to(self, actor: Actor) -> None:
        """Put the tags on an actor, and only then take them off the one before."""
        if self._home.closed or not self._tags:
            return
        earlier, held = self._held, self._home.child()
        self._held = held
        for tag in self._tags:
            if actor.alive and not held.closed:  # A tag's listener may end either.
                self._given.append(tag)
                actor.tags.add(held, tag)
                if not held.closed:
                    held.defer(partial(self._given.remove, tag))
        if earlier is not None:
            earlier.close()
