"""Makes the actors of a world's map and levels, and again when their template files change."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakValueDictionary

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.restore import keeping_state
from gamefeatures.kernel.world.actor import Actor, Position, origin_of, shifted
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Maker, Origin, code_label
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.finding import Map
from gamefeatures.maps.map_source import Features, MapSource, TemplateFile


@dataclass(frozen=True)
class PlacedMap:
    """A map or a level in a world."""

    level: str
    map: Map
    maker: Maker
    offset: Position = ()


class MapOrigin(Origin):
    """The origin of a map's actor, which also knows its number in the map."""

    __slots__ = ("index",)

    index: int


@dataclass(eq=False)
class _Object:
    """A map's object with a class. While that class's feature is away, it is scenery."""

    placed: PlacedMap
    origin: MapOrigin
    file: TemplateFile
    life: Scope
    actor: Actor | None = None


class MapActors:
    """The actors of one world's map and levels. Those that play destroyed are not made again."""

    source: MapSource

    def __init__(self, kernel: Kernel) -> None:
        self.awaiting_server: dict[tuple[str, int], tuple[Scope, ActorTemplate, int]] = {}
        """On a client: each actor that is the server's to send, with its object's id."""
        self._kernel = kernel
        self._objects: dict[_Object, None] = {}
        self._by_id = WeakValueDictionary[tuple[str | None, int], Actor]()

    def create(
        self,
        placed: PlacedMap,
        index: int,
        template: ActorTemplate | None = None,
        features: Features | None = None,
    ) -> Actor | None:
        """Create one of a map's actors. Its class may be of `features` that are not yet active."""
        data, maker = placed.map.data, placed.maker
        template = template or self.source.template(placed.map, index, features)
        item = data.objects[index - len(data.actors)] if index >= len(data.actors) else None
        what = template.name or code_label(template.type)
        if item is not None:
            what = f"object {item.id}" if item.id else item.name or item.template or "scenery"
        origin = MapOrigin(maker, maker.next_name(what))
        origin.index = index
        self._kernel.origins.admit(origin)
        if item is None or not item.template:
            return self._spawn(maker.scope, placed, origin, template)
        made = _Object(
            placed, origin, self.source.file_of(placed.map, index, features), maker.scope.child()
        )
        maker.scope.record("object", "", lambda: self._objects.pop(made))
        self._objects[made] = None
        self._hand_over(made)
        made.actor = self._spawn(made.life, placed, origin, template)
        return made.actor

    def locate(self, actor: Actor, level: str | None, object_id: int) -> None:
        actor.level = level
        if object_id:
            self._by_id[level, object_id] = actor

    def by_object_id(self, level: str | None, object_id: int) -> Actor | None:
        found = self._by_id.get((level, object_id))
        return found if found is not None and found.alive else None

    def hand_over(self) -> None:
        """Make each object's feature its owner, now that the feature is active."""
        for each in self._objects:
            self._hand_over(each)

    def follow_features(self) -> None:
        """Make anew each object whose file has come, gone or changed."""
        patched = []
        for each in list(self._objects):
            file = self.source.file_of(each.placed.map, each.origin.index, None)
            lost = each.actor is not None and not (each.actor.alive or each.origin.spent)
            # Keeping a replica's state would bring it back as it was. The server has that state.
            is_replica = (each.placed.level, each.origin.index) in self.awaiting_server
            is_new = file != each.file if is_replica else file[0] != each.file[0]
            if each.life.closed or is_new or lost:
                self._remake(each, file)
            elif file != each.file:
                patched.append((each, file))
        if patched:
            with keeping_state(self._kernel.world):
                for each, file in patched:
                    self._remake(each, file)

    def _remake(self, made: _Object, file: TemplateFile) -> None:
        kernel, placed = self._kernel, made.placed
        if made.actor is not None:
            kernel.actors.destroy(made.actor, EndReason.REMOVED)
        kernel.faults.close(made.life)
        if not placed.maker.open:
            return
        made.life, made.file, made.actor = placed.maker.scope.child(), file, None
        self._hand_over(made)
        try:
            template = self.source.template(placed.map, made.origin.index, None)
            made.actor = self._spawn(made.life, placed, made.origin, template)
        except PLUGIN_ERRORS as error:
            kernel.faults.report(error, made.life, f"an object of {placed.level}")
        kernel.actors.start([made.actor] if made.actor else [])

    def _spawn(
        self, scope: Scope, placed: PlacedMap, origin: MapOrigin, template: ActorTemplate
    ) -> Actor | None:
        data, where = placed.map.data, (placed.level, origin.index)
        is_object = origin.index >= len(data.actors)
        object_id = data.objects[origin.index - len(data.actors)].id if is_object else 0
        if not self._kernel.authority.decides(template.type):
            scope.record("place", template.type.__name__, lambda: self.awaiting_server.pop(where))
            self.awaiting_server[where] = scope, template, object_id
            return None
        if origin.spent:
            return None
        self._kernel.actors.check_may_spawn(template.type)
        position = template.position and shifted(placed.offset, template.position)

        def locate(actor: Actor) -> None:
            self.locate(actor, placed.level, object_id)

        return self._kernel.actors.create(
            scope, Actor, (), template, position, locate, origin=origin
        )

    def _hand_over(self, made: _Object) -> None:
        home = self._kernel.scope_of((made.file[0] or "").partition("/")[0])
        if home is not None and made.life.until is None and not made.life.closed:
            made.life.hand_to(home.feature)
            made.life.end_with(home)
            if made.actor is not None and made.actor.alive:
                made.actor.scope.hand_to(home.feature)


def index_in_map(actor: Actor) -> int | None:
    origin = origin_of(actor)
    return origin.index if isinstance(origin, MapOrigin) else None
