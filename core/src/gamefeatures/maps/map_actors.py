"""Makes the actors of a world's map and levels, and again when features change them."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass
from weakref import WeakValueDictionary

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.records import StateData
from gamefeatures.kernel.state.restore import keeping_state
from gamefeatures.kernel.world.actor import Actor, Position, origin_of, shifted
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Maker, Origin, code_label
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.finding import Map
from gamefeatures.maps.map_source import Features, MapSource, Recipe
from gamefeatures.memory.parking import Parking
from gamefeatures.memory.pieces import split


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
    """A map's object with a class or a name, by which features can change it."""

    placed: PlacedMap
    origin: MapOrigin
    recipe: Recipe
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
        if not ((item and item.template) or (placed.map.name_of(index) and placed.map.feature)):
            return self._spawn(maker.scope, placed, origin, template)
        recipe = self.source.recipe(placed.map, index, features)
        made = _Object(placed, origin, recipe, maker.scope.child())
        maker.scope.record("object", "", lambda: self._objects.pop(made))
        self._objects[made] = None
        self._hand_over(made)
        if recipe.changes:
            template = self.source.template(placed.map, index, features, recipe.changes)
        made.actor = None if recipe.is_removed else self._spawn(made.life, placed, origin, template)
        return made.actor

    def locate(self, actor: Actor, level: str | None, object_id: int) -> None:
        actor.level = level
        if object_id:
            self._by_id[level, object_id] = actor

    def by_object_id(self, level: str | None, object_id: int) -> Actor | None:
        found = self._by_id.get((level, object_id))
        return found if found is not None and found.alive else None

    @property
    def awaits_hand_over(self) -> bool:
        """Whether a feature that comes in may become the owner of an object."""
        return any(e.recipe.file and e.life.until is None for e in self._objects)

    def hand_over(self) -> None:
        """Make each object's feature its owner, now that the feature is active."""
        for each in self._objects:
            self._hand_over(each)

    def check_patches(self) -> None:
        """Raise if a new patch does not fit one of the objects."""
        for each in self._objects:
            found, index = each.placed.map, each.origin.index
            if (changes := self.source.recipe(found, index, None).changes) != each.recipe.changes:
                self.source.template(found, index, None, changes)

    def follow_features(self, is_new: bool = False) -> None:
        """Make anew each object whose file or patches have changed. A new map has no state yet."""
        patched, restorer = [], self._kernel.origins.restorer
        parked = self._kernel.extension(Parking).pieces
        for each in list(self._objects):
            now, was = self.source.recipe(each.placed.map, each.origin.index, None), each.recipe
            lost = each.actor is not None and not (each.actor.alive or each.origin.spent)
            # Keeping a replica's state would bring it back as it was. The server has that state.
            is_replica = (each.placed.level, each.origin.index) in self.awaiting_server
            starts_afresh = now != was if is_replica else now.file != was.file
            waits = bool(parked) and not now.is_removed and each.origin.key() in parked
            if (now.is_removed != was.is_removed or waits) and not (is_new or is_replica):
                if restorer is None:  # It would undo this. Another call follows its end.
                    self._remove_or_return(each, now)
            elif each.life.closed or starts_afresh or lost or now.is_removed != was.is_removed:
                self._remake(each, now)
            elif now != was:
                patched.append((each, now))
        if patched:
            with keeping_state(self._kernel.world):
                for each, now in patched:
                    self._remake(each, now)

    def park_removed(self, arrived: StateData) -> None:
        """Keep what a state that has just come back holds of objects that a patch removes."""
        pieces = self._kernel.extension(Parking).pieces
        keys = {actor.key for actor in arrived.actors}
        for key in (each.origin.key() for each in self._objects if each.recipe.is_removed):
            if key in keys:
                pieces[key] = [split(arrived, roots=[key])[0]]

    def _remove_or_return(self, made: _Object, recipe: Recipe) -> None:
        """What play has made of an object waits while a patch removes it."""
        parking, key = self._kernel.extension(Parking), made.origin.key()
        if recipe.is_removed and made.actor is not None and made.actor.alive:
            parking.park(key, with_references=True)
        with nullcontext() if recipe.is_removed else parking.bringing_back(key):
            self._remake(made, recipe)

    def _remake(self, made: _Object, recipe: Recipe) -> None:
        kernel, placed = self._kernel, made.placed
        if made.actor is not None:
            kernel.actors.destroy(made.actor, EndReason.REMOVED)
            if (restorer := kernel.origins.restorer) is not None:
                restorer.let_go(made.actor)
        kernel.faults.close(made.life)
        if not placed.maker.open:
            return
        made.life, made.recipe, made.actor = placed.maker.scope.child(), recipe, None
        self._hand_over(made)
        try:
            if not recipe.is_removed:
                template = self.source.template(placed.map, made.origin.index, None, recipe.changes)
                made.actor = self._spawn(made.life, placed, made.origin, template)
        except PLUGIN_ERRORS as error:
            kernel.faults.report(error, made.life, f"an object of {placed.level}")
        kernel.actors.start_unless_held([made.actor] if made.actor else [])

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
        home = self._kernel.scope_of((made.recipe.file or "").partition("/")[0])
        if home is not None and made.life.until is None and not made.life.closed:
            made.life.hand_to(home.feature)
            made.life.end_with(home)
            if made.actor is not None and made.actor.alive:
                made.actor.scope.hand_to(home.feature)


def index_in_map(actor: Actor) -> int | None:
    origin = origin_of(actor)
    return origin.index if isinstance(origin, MapOrigin) else None
