"""Cues: news for the eye and the ear, which never changes the game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from gamefeatures.basics.listeners import Listeners, Report
from gamefeatures.basics.scope import Scope
from gamefeatures.basics.tags import check_tag, lineage, tag_key
from gamefeatures.world.actor import Actor, Position

CuePhase = Literal["played", "started", "ended"]


@dataclass(frozen=True)
class Cue:
    """Something to show. It is plain data, so its handler holds nothing that it could change."""

    tag: str
    phase: CuePhase
    """"played" happens once. A lasting effect's cue is "started", and later "ended"."""
    actor_id: int
    position: Position | None
    source_position: Position | None
    amounts: Mapping[str, float]


class Cues:
    def __init__(self, report: Report) -> None:
        self._handlers: dict[str, Listeners] = {}
        self._report = report

    def handle(self, scope: Scope, tag: str, handler: Callable[[Cue], object]) -> None:
        handlers = self._handlers.setdefault(tag_key(tag), Listeners(self._report))
        handlers.add(scope, handler, check_tag(tag))

    def play(
        self,
        tag: str,
        actor: Actor,
        phase: CuePhase,
        source: Actor | None,
        amounts: Mapping[str, float],
    ) -> None:
        for level in lineage(tag_key(tag)):
            if handlers := self._handlers.get(level):
                origin = source.position if source else None
                handlers.tell(
                    Cue(check_tag(tag), phase, actor.id, actor.position, origin, {**amounts})
                )
                return
