"""Restores a captured state over whatever set-up code makes again."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.capture import capture
from gamefeatures.kernel.state.contributions import ContributionRestorer
from gamefeatures.kernel.state.declared import added_to
from gamefeatures.kernel.state.loose_ends import tie
from gamefeatures.kernel.state.records import ActorRecord, Record, State
from gamefeatures.kernel.world.actor import Actor, extension, extensions_of, mark_kept, origin_of
from gamefeatures.kernel.world.component import Component, EndReason
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Origin
from gamefeatures.kernel.world.ownership import AddedComponent
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.kernel.world.world import BaseWorld


@dataclass(frozen=True)
class Restored:
    """The event sent when a reload, a patch, a rollback or a load has put every field back.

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
        restoration.finish()


@contextlib.contextmanager
def keeping_state(world: BaseWorld) -> Iterator[None]:
    """Let the block take things down and make them again, and keep what play had made of them."""
    restoring = world.kernel.origins.restorer is not None
    with contextlib.nullcontext() if restoring else restore(world, capture(world)):
        yield


class Restoration(ContributionRestorer):
    """One run of `restore`. An extension with a `restore` method is given this."""

    def __init__(self, kernel: Kernel, state: State) -> None:
        super().__init__(kernel, state)
        self.is_piece = state.data.ticks is None
        """Whether the state says nothing of the rest of the world."""
        self._later: list[Callable[[], None]] = []
        self._unfilled: list[Actor] = []
        """Revived actors that may refer to others which were not back yet."""
        if state.data.ticks is not None:
            kernel.clock.set(state.data.ticks)
        kernel.actors.ids.next = max(kernel.actors.ids.next, state.data.next_id)

    def recall(self, origin: Origin, cls: type[Actor]) -> Actor | None:
        if (record := self.unclaimed.pop(origin.key(), None)) is None:
            return super().recall(origin, cls)
        actor = self.actor_for(record, cls)
        if self.kernel.index.actors.get(actor.id) is actor:  # It had outlived its maker.
            self.kernel.actors.destroy(actor, EndReason.REMOVED)
        return actor

    def knows(self, name: str) -> bool:
        """Return whether the state has a level or a player of this name in the world."""
        records = (each for kind in self.state.data.extensions.values() for each in kind)
        return any(each["on"] == name and "listed" not in each for each in records)

    def later(self, call: Callable[[], None]) -> None:
        """Call when every actor is back."""
        self._later.append(call)

    def finish(self) -> None:
        with self.kernel.activity:
            self.kernel.origins.run(None, self._finish)
            self.kernel.origins.run(None, self.kernel.events.emit, Restored())
            self.close()

    def release(self) -> None:
        """Let go of all that it knows, once it has finished. The collector would take longer."""
        vars(self).clear()

    def _finish(self) -> None:
        kernel, data = self.kernel, self.state.data
        self.adopt_living()
        others = {} if self.is_piece else kernel.extensions
        self._restore_extensions(data.extensions, others, kernel.extension)
        self._remove_actors()
        self._revive_actors()
        living, found = kernel.index.actors, self._actors.get
        present = [(a, e) for e in data.actors if (a := found(e.key)) and living.get(a.id) is a]
        for actor, record in present:
            if record.added or (actor._has_additions_ and record.id):
                self._restore_added(actor, record)
        for call in self._later:
            call()
        for actor, record in present:
            if (record.extensions or actor._extensions_) and actor.alive and record.id:
                get = partial(extension, actor)
                self._restore_extensions(record.extensions, extensions_of(actor), get)
        self._remove_actors()
        self.restore_attachments()
        for actor, record in present:
            if actor.id in living:
                self.fill_actor(actor, record)
                if record.components or record.kept:
                    self._fill_parts(actor, record)
        for loose_end in data.loose_ends:
            tie(loose_end, self)
        self.restore_timers()
        if not self.is_piece:
            self._restore_order(present)
            self._restore_counts()

    def _fill_parts(self, actor: Actor, record: ActorRecord) -> None:
        for name, saved in record.components.items():
            if (component := actor._components_.get(self.find_class(name))) is not None:  # type: ignore[arg-type]
                self.fill_fields(component, name, saved)
        if record.kept and not (actor.kept or self.is_live):
            mark_kept(actor, actor.scope)

    def _remove_actors(self) -> None:
        records = self._records
        unknown = [each for each in self.kernel.index.actors.values() if id(each) not in records]
        for actor in reversed(unknown):
            if self.exact or ((origin := origin_of(actor)) and origin.spent):
                self.kernel.actors.destroy(actor, EndReason.REMOVED)

    def _revive_actors(self) -> None:
        """Those from play start together, so that each finds the others that it refers to."""
        created: list[Actor] = []
        scope: Scope | None = None
        last: ActorRecord | None = None
        for record in self.state.data.actors:
            old = self._actors.get(record.key)
            if not record.id or (old and old.alive):
                continue
            is_like_last = last and not (old or record.declared) and last.owner == record.owner
            if not (is_like_last and scope and not scope.closed):
                if record.declared or not all(map(self.is_known, record.owner[1:])):
                    self._start(created)  # One of those may yet make it, or its scope.
                old, last = self._actors.get(record.key), record
                owner = record.owner, record.live_owner, record.declared, old and origin_of(old)
                scope = None if old and old.alive else self.scope_for(*owner)  # type: ignore[arg-type]
            if scope and (actor := self.attempt(scope, self._create_again, record, scope, old)):
                created.append(actor)
        self._start(created)

    def _start(self, created: list[Actor]) -> None:
        unfilled, self._unfilled = self._unfilled, []
        for actor in unfilled:
            self.fill(actor)
        self.kernel.actors.start(created)
        created.clear()

    def _create_again(self, record: ActorRecord, scope: Scope, old: Actor | None) -> Actor | None:
        cls, template, components = self.classes[record.type], None, []
        if cls is None or not issubclass(cls, Actor) or cls._made_by_:
            return None
        if record.template and old is None:
            template = self._template(record, cls)
        for name, each in record.components.items():
            is_due = each.own and not (each.of_template and template)
            if is_due and (component := self.component_for(name, each)) is not None:
                components.append(component)
        set_up = self._as_before(record, old) if old or template else None
        if record.tags and template is None:
            template = ActorTemplate(type=cls, tags=record.tags)
        actor, values = self.actor_for(record, cls), self.values_for(old, record.fields, cls)
        if values is record.fields and not (record.links or record.name):
            self._constructed.add(id(actor))
        else:
            self._unfilled.append(actor)
        position = record.position or None
        return self.kernel.actors.create(
            scope, cls, components, template, position, set_up, reuse=actor, values=values
        )

    def _template(self, record: ActorRecord, cls: type) -> ActorTemplate | None:
        with contextlib.suppress(DataError):
            template = self.kernel.world.data(record.template, ActorTemplate)
            return template if template.type is cls else None
        return None

    def _as_before(self, record: ActorRecord, old: Actor | None) -> Callable[[Actor], None]:
        """Return what gives a revived actor its place among the declared."""
        origin, level, declared = (old._origin_, old.level, old._declared_) if old else [None] * 3
        self.kernel.origins.unspend(origin)

        def set_up(actor: Actor) -> None:
            actor.level, actor._origin_, actor._template_ = level, origin, record.template
            is_same_class = type(actor) is self.state.classes.get(record.type)
            if declared and (is_same_class or not record.declared):
                actor._declared_ = declared

        return set_up

    def _restore_added(self, actor: Actor, record: ActorRecord) -> None:
        def revive(added: Record, scope: Scope) -> AddedComponent | None:
            saved = record.components.get(added["type"])
            if component := saved and self.component_for(added["type"], saved):
                actor.add(scope, component)
            return next((e for e in reversed(added_to(actor)) if e.cls is type(component)), None)

        def stands_for(thing: AddedComponent, added: Record) -> bool:
            return thing.cls is self.find_class(added["type"])

        if (things := added_to(actor)) or record.added:
            end = AddedComponent.end
            self.reconcile(record.added, things, remove=end, revive=revive, stands_for=stands_for)

    def _restore_order(self, present: list[tuple[Actor, ActorRecord]]) -> None:
        actors, order = self.kernel.index.actors, self.state.data.order
        if (wanted := [actor.id for actor, _ in present]) != [*actors]:
            in_order = {each: actors[each] for each in wanted if each in actors} | actors
            actors.clear()
            actors.update(in_order)
        for actor, record in present:
            if len(record.components) > 1 and (components := actor._components_):
                known = [e for e in map(self.find_class, record.components) if e in components]
                for cls in [*known, *(each for each in components if each not in known)]:
                    components[cls] = components.pop(cls)
        ranks: dict[object, int] = {
            (key, name and self.find_class(name)): at for at, (key, name) in enumerate(order)
        }

        def rank(part: Actor | Component) -> float:
            actor, cls = (part, "") if isinstance(part, Actor) else (part.actor, type(part))
            record = self._records.get(id(actor))
            return ranks.get((record.key, cls), math.inf) if record else math.inf

        self.kernel.components.ticks.arrange(rank)

    def _restore_counts(self) -> None:
        """Take back the chance, the ids and the endings that set-up code has used."""
        kernel, data, ids = self.kernel, self.state.data, self.kernel.actors.ids
        for origin in kernel.origins.spent() if self.exact else ():
            if origin.key() not in data.gone:
                kernel.origins.unspend(origin)
        if data.chance is not None:
            kernel.chance.game.setstate(data.chance)
        if data.next_id:
            newest = max([each for each in kernel.index.actors if each < ids.next], default=0)
            ids.next = max(data.next_id, newest + 1)

    def _restore_extensions(
        self, saved: Mapping[str, list[Record]], present: dict[Any, Any], get: Callable[[Any], Any]
    ) -> None:
        data = {self.find_class(name): each for name, each in saved.items()}
        for cls in dict.fromkeys([*present, *data]):
            if hasattr(cls, "state_name"):
                get(cls).restore(data.get(cls, []), self)
