"""Restores a captured state over whatever set-up code makes again."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import GAME, HOST, Scope
from gamefeatures.kernel.state.capture import (
    Contribution,
    Record,
    State,
    capture,
    method_of,
    state_attachments,
    state_timers,
)
from gamefeatures.kernel.state.declared import added_to
from gamefeatures.kernel.state.fields import FieldRestorer
from gamefeatures.kernel.state.values import UnreadableError
from gamefeatures.kernel.world.actor import Actor, Attachment, extension, extensions_of, origin_of
from gamefeatures.kernel.world.component import Component, EndReason
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING, Maker, Origin
from gamefeatures.kernel.world.ownership import AddedComponent
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.kernel.world.timers import Timer
from gamefeatures.kernel.world.world import BaseWorld

T = TypeVar("T", bound=Contribution)


@dataclass(frozen=True)
class Restored:
    """The event sent when a reload, a patch or a rollback has put every field back.

    `begin_play` may have run before the actors that its fields name were back, or not at all.
    A listener brings its tags and grants in line with the fields, and starts no timer or effect.
    """


@contextlib.contextmanager
def restore(world: BaseWorld, state: State) -> Iterator[None]:
    """Bring a world back to a state, while the block runs set-up code again, or none.

    What the block declares goes on from where it was. At its end, what play had ended is removed,
    what play had made comes back, and every field, timer and effect is as it was captured.
    """
    with Restoration(world.kernel, state) as restoration:
        yield
        with world.kernel.activity:
            restoration.finish()
            restoration.close()


@contextlib.contextmanager
def keeping_state(world: BaseWorld) -> Iterator[None]:
    """Let the block take things down and make them again, and keep what play had made of them."""
    restoring = world.kernel.origins.restorer is not None
    with contextlib.nullcontext() if restoring else restore(world, capture(world)):
        yield


class Restoration(FieldRestorer):
    """One run of `restore`. An extension with a `restore` method is given this."""

    def __init__(self, kernel: Kernel, state: State) -> None:
        super().__init__(kernel, state)
        self.exact: bool = state.data["whole"]
        """Whether nothing may stay that the state lacks."""
        self._gone = set(state.data["gone"])
        self._gone_by_maker: dict[str, list[str]] = {}
        for maker, _, name in (key.rpartition("/") for key in self._gone):
            self._gone_by_maker.setdefault(maker, []).append(name)
        self._scopes: dict[str, Scope] = {}
        self._later: list[Callable[[], None]] = []
        kernel.clock.set(state.data["ticks"])
        kernel.actors.ids.next = max(kernel.actors.ids.next, state.data["next_id"])

    # While set-up code runs

    def note(self, maker: Maker) -> None:
        self._scopes[maker.name()] = maker.scope
        # Code that goes by its fields does not make again what has ended, yet that stays ended.
        for name in self._gone_by_maker.pop(maker.name(), ()):
            self.kernel.origins.spend(Origin(maker, name))

    def was_spent(self, origin: Origin) -> bool:
        made_by = origin.maker.actor and origin_of(origin.maker.actor)
        return origin.key() in self._gone or bool(made_by and made_by.spent)

    def recall(self, origin: Origin, cls: type[Actor]) -> Actor | None:
        if (record := self.unclaimed.pop(origin.key(), None)) is None:
            return None
        actor = self.actor_for(record, cls)
        if self.kernel.index.actors.get(actor.id) is actor:  # It had outlived its maker.
            self.kernel.actors.destroy(actor, EndReason.REMOVED)
        return actor

    # At the end

    def later(self, call: Callable[[], None]) -> None:
        """Call when every actor is back."""
        self._later.append(call)

    def finish(self) -> None:
        self.kernel.origins.run(None, self._finish)
        self.kernel.origins.run(None, self.kernel.events.emit, Restored())

    def reconcile(
        self,
        records: Sequence[Record],
        things: Iterable[T],
        *,
        remove: Callable[[T], object],
        revive: Callable[[Record, Scope], T | None],
        stands_for: Callable[[T, Record], bool] = lambda thing, record: False,
        even_if_ended: bool = False,
    ) -> list[tuple[T, Record]]:
        """Make some contributions those of the state, and return each with its record.

        `stands_for` lets a newly declared thing take the place of one that play had made;
        `even_if_ended`, also one that play had ended before it made its like.
        """
        origins, unmatched, pairs = self.kernel.origins, {id(each): each for each in things}, []
        survivors = [unmatched.pop(id(self.live(record)), None) for record in records]
        keys = {record["key"] for record in records} | (set() if even_if_ended else self._gone)
        by_key = {each.origin.key(): each for each in unmatched.values() if each.origin}
        new = [each for key, each in by_key.items() if key not in keys]
        for record, survivor in zip(records, survivors, strict=True):
            thing = by_key.pop(record["key"], None)
            if not (thing or survivor):
                thing = next((each for each in new if stands_for(each, record)), None)
                new = [each for each in new if each is not thing]
                if thing is not None and record["key"] is None:
                    thing.origin = None  # type: ignore[misc]
            if thing is not None:
                del unmatched[id(thing)]
            if thing is not None and survivor is not None:  # It had outlived its maker.
                remove(thing)
                survivor.origin = thing.origin  # type: ignore[misc]
            origin = getattr(self.live(record), "origin", None)
            thing = survivor or thing
            scope = None if thing else self._scope_for(record, record["key"], origin)
            if scope and (thing := self._attempt(scope, revive, record, scope)):
                thing.origin = origin
            if thing is not None:
                origins.unspend(thing.origin)
                pairs.append((thing, record))
        for thing in unmatched.values():
            if self.exact or (thing.origin and thing.origin.spent):
                remove(thing)
        return pairs

    def _finish(self) -> None:
        kernel, data = self.kernel, self.state.data
        self._restore_extensions(data["extensions"], kernel.extensions, kernel.extension)
        self._remove_actors()
        for record in data["actors"]:
            if not ((actor := self.actor_of(record)) and actor.alive):
                self._revive_actor(record)
        present = [(a, r) for r in data["actors"] if (a := self.actor_of(r)) and a.alive]
        for actor, record in present:
            self._restore_added(actor, record)
        for call in self._later:
            call()
        for actor, record in present:
            if actor.alive:
                self._restore_actor_extensions(actor, record)
        self._remove_actors()
        self._restore_attachments()
        for actor, _ in present:
            parts: list[Actor | Component] = [actor, *actor.components]
            for part in parts if actor.alive else ():
                self.fill(part)
        self._restore_timers()
        self._restore_order()
        for origin in kernel.origins.spent() if self.exact else ():
            if origin.key() not in self._gone:
                kernel.origins.unspend(origin)
        version, internal, gauss = data["chance"]
        kernel.chance.game.setstate((version, tuple(internal), gauss))
        newest = max(
            (each for each in kernel.index.actors if each < kernel.actors.ids.next), default=0
        )
        kernel.actors.ids.next = max(data["next_id"], newest + 1)

    def _remove_actors(self) -> None:
        for actor in reversed(list(self.kernel.index.actors.values())):
            origin = origin_of(actor)
            if self.record_of(actor) is None and (self.exact or (origin and origin.spent)):
                self.kernel.actors.destroy(actor, EndReason.REMOVED)

    def _revive_actor(self, record: Record) -> None:
        old, cls = self.live(record), self.find_class(record["type"])
        origin = old and origin_of(old)
        scope = self._scope_for(record, record["declared"], origin)
        if scope is not None and cls is not None and issubclass(cls, Actor) and not cls._made_by_:
            self._attempt(scope, self._spawn_again, record, cls, scope, origin)

    def _spawn_again(self, record: Record, cls: type, scope: Scope, origin: Origin | None) -> None:
        actor, actors = self.actor_for(record, cls), self.kernel.actors
        declared, level, given = actor._declared_, actor.level, self.values_for(actor, record, cls)
        own = (
            self.component_for(name, each)
            for name, each in record["components"].items()
            if each["own"]
        )
        template = ActorTemplate(type=cls, tags=tuple(record["own_tags"]), values=given)
        start = declared.position if declared else None

        def set_up(actor: Actor) -> None:
            actor.level, actor._origin_ = level, origin
            if type(actor) is self.state.classes.get(record["type"]) or not record["declared"]:
                actor._declared_ = declared or (actor._declared_ if template.tags else None)

        components = [*filter(None, own)]
        self.kernel.origins.unspend(origin)
        actors.create(scope, Actor, components, template, start, set_up, reuse=actor)
        actors.start([actor])

    def _restore_added(self, actor: Actor, record: Record) -> None:
        def revive(added: Record, scope: Scope) -> AddedComponent | None:
            if component := self.component_for(added["type"], record["components"][added["type"]]):
                actor.add(scope, component)
            return next((e for e in reversed(added_to(actor)) if e.cls is type(component)), None)

        def stands_for(thing: AddedComponent, added: Record) -> bool:
            return thing.cls is self.find_class(added["type"])

        records, things = record.get("added", ()), added_to(actor)
        if records or things:
            self.reconcile(
                records, things, remove=AddedComponent.end, revive=revive, stands_for=stands_for
            )

    def _restore_attachments(self) -> None:
        def revive(record: Record, scope: Scope) -> Attachment | None:
            actor, parent = self.find_actor(record["actor"]), self.find_actor(record["parent"])
            if not (actor and actor.alive and parent and parent.alive):
                return None
            actor.attach(scope, parent, self.decode(record["offset"]))
            return actor._attachment_

        def stands_for(each: Attachment, record: Record) -> bool:
            actor, parent = self.find_actor(record["actor"]), self.find_actor(record["parent"])
            return each.actor is actor and each.parent is parent

        def remove(each: Attachment) -> None:
            self.kernel.faults.close(each.bond)

        records = self.state.data.get("attachments", ())
        by_actor = {self.find_actor(each["actor"]): each for each in records}
        # Strays go first, or one that comes back could close a loop with them.
        for each in state_attachments(self.kernel):
            record = by_actor.get(each.actor)
            is_stray = not (record and stands_for(each, record))
            if is_stray and (self.exact or (each.origin and each.origin.spent)):
                remove(each)
        things = state_attachments(self.kernel)
        self.reconcile(records, things, remove=remove, revive=revive, stands_for=stands_for)

    def _restore_timers(self) -> None:
        timers = self.kernel.timers

        def revive(record: Record, scope: Scope) -> Timer | None:
            old, holder = self.live(record), self.decode(record["holder"])
            call = getattr(holder, record["method"], None)
            if holder is None and old is not None and old.scope is scope:
                call = old.call  # Only a scope that is still open can vouch for a closure.
            start = timers.every if record["repeats"] else timers.after
            return call and start(scope, record["seconds"], call)

        def stands_for(timer: Timer, record: Record) -> bool:
            holder, method = method_of(timer)
            return method == record["method"] and holder is self.decode(record["holder"])

        for timer, record in self.reconcile(
            self.state.data["timers"],
            state_timers(self.kernel),
            remove=lambda timer: timer.step.end(),
            revive=revive,
            stands_for=stands_for,
        ):
            # Another length comes from an edit or from a field, and either is the truth.
            if self.exact or timer.seconds == record["seconds"]:
                timer.seconds = record["seconds"]
                timer.reset(record["start"], record["periods"])

    def _restore_order(self) -> None:
        data, actors = self.state.data, self.kernel.index.actors
        places = {record["id"]: place for place, record in enumerate(data["actors"])}
        in_order = sorted(actors.items(), key=lambda item: places.get(item[0], math.inf))
        actors.clear()
        actors.update(in_order)
        for record in data["actors"]:
            if (actor := self.actor_of(record)) and actor.alive:
                present = actor._components_
                known = [
                    cls for cls in map(self.find_class, record["components"]) if cls in present
                ]
                for cls in [*known, *(each for each in present if each not in known)]:
                    present[cls] = present.pop(cls)
        ranks = {(key, self.find_class(name)): at for at, (key, name) in enumerate(data["order"])}

        def rank(part: Actor | Component) -> float:
            actor, cls = (part, None) if isinstance(part, Actor) else (part.actor, type(part))
            record = self.record_of(actor)
            return ranks.get((record["key"], cls), math.inf) if record else math.inf

        self.kernel.components.ticks.arrange(rank)

    def _restore_actor_extensions(self, actor: Actor, record: Record) -> None:
        saved = record.get("extensions", {})
        self._restore_extensions(saved, extensions_of(actor), lambda cls: extension(actor, cls))

    def _restore_extensions(
        self, saved: Record, present: dict[Any, Any], get: Callable[[Any], Any]
    ) -> None:
        data = {self.find_class(name): each for name, each in saved.items()}
        for cls in dict.fromkeys([*present, *data]):
            if hasattr(cls, "restore"):
                get(cls).restore(data.get(cls), self)

    def _scope_for(self, record: Record, declared: object, origin: Origin | None) -> Scope | None:
        """Return the scope under which a missing thing comes back, if it is to."""
        # If its maker has run again without making it, it is no longer declared.
        if declared and not (self.exact or (origin and origin.maker.open)):
            return None
        feature, live, named = record["owner"]
        if (own := self.state.objects.get(live)) and not own.closed:
            return own  # type: ignore[no-any-return]
        base, *untils = (self._named_scope(*each) for each in named)
        if base is None and not declared:
            base = self._named_scope(f"{feature}:", None)
        scope = None if named[0][0] == FLEETING else base
        for until in reversed(untils):
            scope = scope and until and scope.child(until=until)
        return scope

    def _named_scope(self, name: str | None, live: int | None) -> Scope | None:
        kernel, found = self.kernel, self.state.objects.get(live)
        if found is None or found.closed:
            found = self._scopes.get(name or "")
        if found is None and name and name.endswith("/"):
            actor = self.find_actor(name[:-1])
            found = actor.scope if actor and actor.alive else None
        elif found is None and name and name.endswith(":"):
            ours = {HOST: kernel.world.scope, GAME: kernel.root}
            found = ours.get(name[:-1]) or kernel.scope_of(name[:-1])
        return None if found is None or found.closed else found

    def _attempt(self, scope: Scope, call: Callable[..., Any], *arguments: object) -> Any:
        try:
            return call(*arguments)
        except UnreadableError:
            return None
        except PLUGIN_ERRORS as error:
            self.kernel.faults.report(error, scope, "bringing back what play had made")
            return None
