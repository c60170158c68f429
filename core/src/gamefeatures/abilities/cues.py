"""Cues: requests for a sight or a sound, which never change the game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import check_tag, lineage, tag_key
from gamefeatures.kernel.world.actor import Actor, Position
from gamefeatures.kernel.world.kernel import Kernel

CuePhase = Literal["played", "started", "ended"]


@dataclass(frozen=True)
class Cue:
    """A request to show or play something, such as sparks or a bang.

    It is plain data, so its handler gets no actor that it could change.
    """

    tag: str
    """The tag that was played. It may be a descendant of the tag that the handler asked for."""
    phase: CuePhase
    """A single cue is "played". A lasting effect's cue is "started", and later "ended"."""
    actor_id: int
    """The id of the actor at which it plays."""
    position: Position | None
    """Where that actor was, or None if it has no position."""
    source_position: Position | None
    """Where the actor that caused it was, or None."""
    amounts: Mapping[str, float]
    """The named numbers that came with the cue, such as the damage to show."""


class Cues:
    """One world's cue handlers, by tag."""

    def __init__(self, kernel: Kernel) -> None:
        self._chance, self._report = kernel.chance, kernel.faults.report
        self._handlers: dict[str, Listeners] = {}
        self.watchers = Listeners(self._report)
        self.predicting: Actor | None = None
        """The actor whose predicted ability is running at this moment."""

    def handle(self, scope: Scope, tag: str, handler: Callable[[Cue], object]) -> None:
        handlers = self._handlers.setdefault(tag_key(tag), Listeners(self._report))
        handling = scope.child()
        handling.presenter = self._chance.apart(scope.feature.name, "cues")
        handlers.add(handling, handler, check_tag(tag))

    def play(
        self,
        tag: str,
        actor: Actor,
        phase: CuePhase,
        source: Actor | None,
        amounts: Mapping[str, float],
        predicted: bool = False,
    ) -> None:
        if (handlers := self._nearest(tag)) or self.watchers:
            origin = source.position if source else None
            cue = Cue(check_tag(tag), phase, actor.id, actor.position, origin, {**amounts})
            self.watchers.notify(cue, predicted)
            if handlers:
                handlers.notify(cue)

    def notify(self, cue: Cue) -> None:
        if handlers := self._nearest(cue.tag):
            handlers.notify(cue)

    def _nearest(self, tag: str) -> Listeners | None:
        return next(filter(None, map(self._handlers.get, lineage(tag_key(tag)))), None)
