"""Restores what lives under scopes: timers, attachments, and the like of the layers above."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from inspect import ismethod
from typing import Any, TypeVar

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import GAME, HOST, Scope
from gamefeatures.kernel.state.capture import (
    Contribution,
    method_of,
    state_attachments,
    state_timers,
)
from gamefeatures.kernel.state.decoder import UnreadableError
from gamefeatures.kernel.state.fields import FieldRestorer
from gamefeatures.kernel.state.kept_scopes import KEPT, kept_scope
from gamefeatures.kernel.state.records import Record, State
from gamefeatures.kernel.world.actor import Attachment, origin_of
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING, Maker, Origin
from gamefeatures.kernel.world.timers import Timer

T = TypeVar("T", bound=Contribution)


class ContributionRestorer(FieldRestorer):
    """The part of restoring that knows what play had ended, and under which scope a thing was."""

    def __init__(self, kernel: Kernel, state: State) -> None:
        super().__init__(kernel, state)
        self.exact = state.data.whole
        """Whether nothing may stay that the state lacks."""
        self.failures: list[BaseException] = []
        """What was raised, and reported as a fault, in bringing back what play had made."""
        self._gone = state.data.gone.keys()
        self._gone_by_maker: dict[str, list[str]] = {}
        for maker, _, name in (key.rpartition("/") for key in self._gone):
            self._gone_by_maker.setdefault(maker, []).append(name)
        self._scopes: dict[str, Scope] = {}

    def note(self, maker: Maker) -> None:
        super().note(maker)
        self._scopes[name := maker.name()] = maker.scope
        # Code that goes by its fields does not make again what has ended, yet that stays ended.
        for thing in self._gone_by_maker.pop(name, ()):
            self.kernel.origins.spend(Origin(maker, thing))

    def was_spent(self, origin: Origin) -> bool:
        made_by = origin.maker.actor and origin_of(origin.maker.actor)
        is_gone = origin.key() in self._gone or bool(made_by and made_by.spent)
        return is_gone or super().was_spent(origin)

    def reconcile(
        self,
        records: Sequence[Record],
        things: Iterable[T],
        *,
        remove: Callable[[T], object],
        revive: Callable[[Record, Scope], T | None],
        stands_for: Callable[[T, Record], bool] = lambda thing, record: False,
        alike: Callable[[T | Record], object] = lambda each: None,
        even_if_ended: bool = False,
    ) -> list[tuple[T, Record]]:
        """Make some contributions those of the state, and return each with its record.

        `stands_for` lets a newly declared thing take the place of one that play had made;
        `even_if_ended`, also one that play had ended before it made its like. It is asked only of
        a thing and a record for which `alike` returns the same.
        """
        origins, unmatched, pairs = self.kernel.origins, {id(each): each for each in things}, []
        survivors = [unmatched.pop(id(self.live(each.get("live"))), None) for each in records]
        keys = {record["key"] for record in records} | (set() if even_if_ended else self._gone)
        by_key, new = dict[str, T](), dict[object, list[T]]()
        for each in unmatched.values():
            if each.origin and (key := each.origin.key()) in keys:
                by_key[key] = each
            elif each.origin or not self.is_live:
                new.setdefault(alike(each), []).append(each)
        for record, survivor in zip(records, survivors, strict=True):
            thing = by_key.pop(record["key"], None)
            if not (thing or survivor) and (like := new.get(alike(record))):
                thing = next((each for each in like if stands_for(each, record)), None)
                like[:] = [each for each in like if each is not thing]
                if thing is not None and record["key"] is None:
                    thing.origin = None  # type: ignore[misc]
            if thing is not None:
                del unmatched[id(thing)]
            if thing is not None and survivor is not None:  # It had outlived its maker.
                remove(thing)
                survivor.origin = thing.origin  # type: ignore[misc]
            origin = getattr(self.live(record.get("live")), "origin", None)
            thing, owner = survivor or thing, (record["owner"], record.get("live_owner", ()))
            scope = None if thing else self.scope_for(*owner, record["key"], origin)
            if scope and (thing := self.attempt(scope, revive, record, scope)):
                thing.origin = origin
            if thing is not None:
                origins.unspend(thing.origin)
                pairs.append((thing, record))
        for thing in unmatched.values():
            if self.exact or (thing.origin and thing.origin.spent):
                remove(thing)
        return pairs

    def restore_attachments(self) -> None:
        def revive(record: Record, scope: Scope) -> Attachment | None:
            actor, parent = self.find_actor(record["on"]), self.find_actor(record["parent"])
            if not (actor and actor.alive and parent and parent.alive):
                return None
            actor.attach(scope, parent, self.decode(record["offset"]))
            return actor._attachment_

        def stands_for(each: Attachment, record: Record) -> bool:
            return each.parent is self.find_actor(record["parent"])

        def alike(each: Attachment | Record) -> object:
            return self.find_actor(each["on"]) if isinstance(each, dict) else each.actor

        def remove(each: Attachment) -> None:
            self.kernel.faults.close(each.bond)

        records = self.state.data.attachments
        by_actor = {alike(each): each for each in records}
        # Strays go first, or one that comes back could close a loop with them.
        for each in state_attachments(self.kernel):
            record = by_actor.get(each.actor)
            is_stray = not (record and stands_for(each, record))
            if is_stray and (self.exact or (each.origin and each.origin.spent)):
                remove(each)
        things = state_attachments(self.kernel) if records else ()
        self.reconcile(
            records, things, remove=remove, revive=revive, stands_for=stands_for, alike=alike
        )

    def restore_timers(self) -> None:
        timers, now = self.kernel.timers, self.kernel.clock.now

        def holder_of(record: Record) -> object:
            actor = record["on"] and self.find_actor(record["on"])
            if not (actor and "type" in record):
                return actor
            cls = self.find_class(record["type"])
            return (cls and actor.get(cls)) or method_of_old(record)

        def method_of_old(record: Record) -> object:
            old = self.live(record.get("live"))
            return old and method_of(old)[0]

        def revive(record: Record, scope: Scope) -> Timer | None:
            old, name = self.live(record.get("live")), record["method"]
            call = None if name.startswith("__") else getattr(holder_of(record), name, None)
            if not ismethod(call):
                # Only a scope that is still open can vouch for a closure.
                call = old.call if old is not None and old.scope is scope else None
            start = timers.every if record["repeats"] else timers.after
            return call and start(scope, record["seconds"], call)

        def alike(each: Timer | Record) -> object:
            is_record = isinstance(each, dict)
            holder, name = (holder_of(each), each["method"]) if is_record else method_of(each)  # type: ignore[arg-type, index]
            return id(holder), name

        for timer, record in self.reconcile(
            self.state.data.timers,
            state_timers(self.kernel),
            remove=lambda timer: timer.step.end(),
            revive=revive,
            stands_for=lambda timer, record: True,
            alike=alike,
        ):
            by_chance = timer.origin is not None and timer.origin.maker.used_chance
            # Another length comes from an edit or from a field, and either is the truth.
            if self.exact or by_chance or timer.seconds == record["seconds"]:
                timer.seconds, timer.is_absolute = record["seconds"], record["age"] is None
                age, periods = now if timer.is_absolute else record["age"], record["periods"]
                if timer.repeats and not self.is_live:  # A file must not make it catch up for ever.
                    age = min(age, self.kernel.clock.span(timer.seconds * periods))
                timer.reset(now - age, periods)

    def scope_for(
        self,
        owner: Sequence[str],
        live: Sequence[int | None],
        declared: object,
        origin: Origin | None,
    ) -> Scope | None:
        """Return the scope under which a missing thing comes back, if it is to."""
        # If its maker has run again without making it, it is no longer declared.
        if declared and not (self.exact or (origin and origin.maker.open)):
            return None
        names = owner[1:] or [f"{owner[0]}:"]
        own, *scopes = map(self.live, live or [None] * (len(names) + 1))
        if own and not own.closed:
            return own  # type: ignore[no-any-return]
        kept = [each for each in names[1:] if each.endswith(KEPT)]  # They come last.
        base, *untils = map(self._named_scope, names[: len(names) - len(kept)], scopes)
        if base is None and not declared:
            base = self._named_scope(f"{owner[0]}:", None)
        scope = None if names[0] == FLEETING else base
        for name in kept:
            scope = scope and kept_scope(name, scope, self.find_actor)
        for until in reversed(untils):
            scope = scope and until and scope.child(until=until)
        return scope

    def is_known(self, name: str) -> bool:
        """Return whether a named scope is there yet. A kept one is only once its keeper plays."""
        return self._named_scope(name, None) is not None

    def attempt(self, scope: Scope, call: Callable[..., Any], *arguments: object) -> Any:
        try:
            return call(*arguments)
        except UnreadableError:
            return None
        except PLUGIN_ERRORS as error:
            self.failures.append(error)
            self.kernel.faults.report(error, scope, "bringing back what play had made")
            return None

    def _named_scope(self, name: str, found: Scope | None) -> Scope | None:
        kernel = self.kernel
        if found is None or found.closed:
            found = self._scopes.get(name)
        if found is None and name.endswith("/"):
            actor = self.find_actor(name[:-1])
            found = actor.scope if actor and actor.alive else None
        elif found is None and name.endswith(":"):
            ours = {HOST: kernel.world.scope, GAME: kernel.root}
            found = ours.get(name[:-1]) or kernel.scope_of(name[:-1])
        return None if found is None or found.closed else found
