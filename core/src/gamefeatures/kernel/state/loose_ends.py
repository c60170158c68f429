"""Gives a field back what it lost while a piece of the state was away, and keeps what it gained."""

from __future__ import annotations

import contextlib
from collections import deque
from dataclasses import MISSING
from typing import Any

from gamefeatures.kernel.data.introspection import is_record, state_fields
from gamefeatures.kernel.state.declared import declared_fields, is_same
from gamefeatures.kernel.state.decoder import UnreadableError
from gamefeatures.kernel.state.fields import FieldRestorer
from gamefeatures.kernel.state.records import Record, feature_of_class
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component


def tie(loose_end: Record, restorer: FieldRestorer) -> None:
    actor, cls = restorer.find_actor(loose_end["on"]), restorer.find_class(loose_end["type"])
    if actor is None or cls is None or not actor.alive:
        return
    name = loose_end["field"]
    part: Actor | Component | None = actor.get(cls) if issubclass(cls, Component) else actor
    if part is None or name not in (*state_fields(type(part)), "owner", "instigator"):
        return
    with contextlib.suppress(UnreadableError):
        rejoiner, then = _Rejoiner(loose_end, restorer), restorer.decode(loose_end["value"])
        now = getattr(part, name, None)
        is_untouched = now is None or is_same(now, declared_fields(part).get(name, MISSING))
        lost = rejoiner.was_lost(then) and is_untouched
        setattr(part, name, then if lost else rejoiner.rejoined(now, then))


class _Rejoiner:
    """Knows which values a piece took away: those of its feature's classes, and its actors."""

    def __init__(self, loose_end: Record, restorer: FieldRestorer) -> None:
        self._feature, self._name_of = loose_end["owner"][0], restorer.kernel.library.name_of_class
        self._actors = {id(restorer.find_actor(key)) for key in loose_end["actors"]}
        self._seen: set[int] = set()

    def was_lost(self, value: Any) -> bool:
        """Whether it could not be made at all. A list could: it only lacked some items."""
        if isinstance(value, Actor | Component) or id(value) in self._seen:
            return False
        name = self._name_of(value if isinstance(value, type) else type(value))
        if feature_of_class(name) == self._feature:
            return True
        self._seen.add(id(value))
        members = value if isinstance(value, tuple | frozenset) else _fields(value).values()
        lost = any(map(self.was_lost, members))
        self._seen.remove(id(value))
        return lost

    def rejoined(self, now: Any, then: Any) -> Any:
        if isinstance(then, Actor | Component):
            holder = getattr(now, "actor", None) if isinstance(now, Component) else now
            is_absent = now is None or (isinstance(holder, Actor) and not holder.alive)
            return then if is_absent and self._was_away(then) else now
        if type(now) is not type(then) or id(now) in self._seen:
            return now
        self._seen.add(id(now))
        if isinstance(now, dict):
            for key, value in then.items():
                if key in now:
                    now[key] = self.rejoined(now[key], value)
                elif self._was_away(key) or self.was_lost(key) or self.was_lost(value):
                    now[key] = value
        elif isinstance(now, set):
            now.update(each for each in then if self._was_away(each) or self.was_lost(each))
        elif isinstance(now, list | deque):
            self._rejoin_items(now, then)
        elif type(now) is tuple and len(now) == len(then):
            return tuple(map(self.rejoined, now, then))
        for name, value in _fields(then).items():
            object.__setattr__(now, name, self.rejoined(getattr(now, name, None), value))
        return now

    def _rejoin_items(self, now: list[Any] | deque[Any], then: list[Any] | deque[Any]) -> None:
        lost = {at: each for at, each in enumerate(then) if self.was_lost(each)}
        kept = [each for at, each in enumerate(then) if at not in lost]
        for at, each in enumerate(kept[: len(now)]):
            now[at] = self.rejoined(now[at], each)
        for at in [at for at, each in lost.items() if not any(is_same(each, e) for e in now)]:
            if len(now) != getattr(now, "maxlen", None):
                now.insert(at, lost[at])

    def _was_away(self, value: Any) -> bool:
        if isinstance(value, Component):
            is_ours = feature_of_class(self._name_of(type(value))) == self._feature
            return is_ours or id(value.actor) in self._actors
        return isinstance(value, Actor) and id(value) in self._actors


def _fields(value: Any) -> dict[str, Any]:
    names = state_fields(type(value)) if is_record(type(value)) else ()
    return {name: getattr(value, name) for name in names if hasattr(value, name)}
