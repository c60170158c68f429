"""Puts the authority's actors into a world that has no authority."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from gamefeatures.abilities.amounts import Cause
from gamefeatures.abilities.cues import Cue, CuePhase, Cues
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.handle import has_system, system_of
from gamefeatures.game.game import Game, runner_of
from gamefeatures.game.world import World
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Actor, Position, set_kept
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.map_actors import MapActors
from gamefeatures.players.actors import Controller
from gamefeatures.replication.actor_state import Origin, Portrait


@dataclass
class _Overlay:
    """The tags and cues that the server has given one actor."""

    scope: Scope
    tags: dict[tuple[str, int, float | None], Scope] = field(default_factory=dict)
    """By tag, repeat and end."""
    cues: tuple[str, ...] = ()


class Mirror:
    """Puts another world's actors into a game's current world, with the same ids.

    The game must have been opened without authority, as a client's is.
    """

    def __init__(self, game: Game) -> None:
        if game.world.authority:
            raise GameFeaturesError("Only a world that has no authority can be a mirror.")
        self.world: World = game.world
        """The world that it fills. After travel, make a new mirror."""
        self._kernel = game.world.kernel
        self._runner = runner_of(game)
        self._overlays: dict[int, _Overlay] = {}
        self.scope: Scope = self._runner.scope.child()
        """A scope that ends with that world."""

    def set_time(self, seconds: float) -> None:
        """Make `world.time` read this. Timers and waits keep their own pace."""
        self._kernel.clock.shift += seconds - self.world.time

    def add_player(self, ids: tuple[int, int], name: str, *, bot: bool, local: bool) -> Controller:
        """Add a player, given the ids of its state and its controller."""
        with self._kernel.actors.ids.using(ids):
            return self._runner.roster.join(self._runner.scope, name, bot, local)

    def spawn(
        self,
        actor_id: int,
        cls: type[Actor],
        origin: Origin,
        owner: Actor | None,
        position: Position | None,
        values: Mapping[str, Any],
        dress: Callable[[Actor], object],
    ) -> Actor | None:
        """Make an actor, and call `dress` before it starts. Returns None if its level is not in."""
        actors, runner, maps = self._kernel.actors, self._runner, self._kernel.extension(MapActors)
        if origin.pawn_data is not None and isinstance(owner, Controller):
            return runner.roster.mirror_pawn(owner, actor_id, origin.pawn_data, position, dress)
        scope = self._kernel.scope_of(origin.feature) or runner.scope
        template, object_id = ActorTemplate(type=cls, values=values), 0
        level = self.world.game.map if origin.level == "" else origin.level
        if level is not None and origin.place is not None:
            if (placed := maps.awaiting_server.get((level, origin.place))) is None:
                return None
            scope, template, object_id = placed
        with actors.ids.using([actor_id]):
            actor = actors.create(scope, Actor, (), template, position)
        maps.locate(actor, level, object_id)
        dress(actor)
        actors.start([actor])
        return actor

    def destroy(self, actor: Actor) -> None:
        """End an actor, as only the authority otherwise may."""
        self._kernel.actors.destroy(actor, EndReason.DESTROYED)

    def keep(self, actor: Actor, kept: bool) -> None:
        """Say whether seamless travel takes an actor along."""
        set_kept(actor, kept)

    def play(self, cue: Cue) -> None:
        """Play a cue that the authority played."""
        self._kernel.extension(Cues).notify(cue)

    def show(self, actor: Actor, portrait: Portrait) -> None:
        """Make an actor look like a portrait from the authority.

        It gets the portrait's tags and cues besides its own, and its attributes in place of its
        own.
        """
        overlay = self._overlay(actor)
        ends, seen, wanted = dict(portrait.timed), Counter[str](), []
        own = Counter(self.own_tags(actor))
        for tag in portrait.tags:
            seen[tag] += 1
            if seen[tag] > own[tag]:
                wanted.append((tag, seen[tag], ends.get(tag)))
        for key in wanted:
            if key not in overlay.tags:
                overlay.tags[key] = overlay.scope.child()
                self._hold(overlay.tags[key], actor, key[0], key[2])
        for key in [each for each in overlay.tags if each not in wanted]:
            overlay.tags.pop(key).close()
        if portrait.attributes or has_system(actor):
            system_of(actor).attributes.mirror(dict(portrait.attributes))
        before, overlay.cues = overlay.cues, portrait.cues
        self._cue(actor, "ended", [tag for tag in before if tag not in portrait.cues])
        self._cue(actor, "started", [tag for tag in portrait.cues if tag not in before])

    def own_tags(self, actor: Actor) -> list[str]:
        """Return the tags that an actor holds for reasons of this world's, not through `show`."""
        held = Counter(actor.tags.held())
        overlay = self._overlays.get(actor.id)
        for (tag, _, end), scope in overlay.tags.items() if overlay else ():
            held[tag] -= end is None or any(scope.ledger())
        return list(held.elements())

    def roll_back(self, actor: Actor, tick: int, portrait: Portrait) -> None:
        """Take back what the authority did not confirm of a client's prediction.

        This ends the abilities and effects that began here by `tick`, and that the portrait lacks.
        """
        system, overlay = system_of(actor), self._overlay(actor)
        for grant in list(system.grants):
            run = grant.run
            if run is not None and run.started_at <= tick and grant.name not in portrait.running:
                grant.stop()
        clock, timed = self._kernel.clock, dict(portrait.timed)
        for effect in list(system.effects.active):
            shown = any(each.scope.parent is overlay.scope for each in effect.applications)
            judged = clock.seconds(effect.started) * clock.rate <= tick + 1e-6
            if judged and not shown and not any(tag in timed for tag in effect.effect.grants):
                effect.remove()

    def _hold(self, scope: Scope, actor: Actor, tag: str, end: float | None) -> None:
        if end is None:
            actor.tags.add(scope, tag)
        else:
            effect = Effect(duration=max(0.0, end - self.world.time), grants=(tag,))
            system = system_of(actor)
            system.effects.apply(scope, effect, Cause(system, None, 1, {}))

    def _cue(self, actor: Actor, phase: CuePhase, tags: Collection[str]) -> None:
        for tag in tags:
            self._kernel.extension(Cues).play(tag, actor, phase, None, {})

    def _overlay(self, actor: Actor) -> _Overlay:
        if actor.id not in self._overlays:
            overlay = self._overlays[actor.id] = _Overlay(self.scope.child(until=actor.scope))
            overlay.scope.defer(
                lambda: self._cue(actor, "ended", self._overlays.pop(actor.id).cues)
            )
        return self._overlays[actor.id]
