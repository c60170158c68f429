"""What a Mirror needs to know of the authority's actors, beyond what any feature can read."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from gamefeatures.abilities.cues import Cue, Cues
from gamefeatures.abilities.handle import existing_system
from gamefeatures.abilities.system import AbilitySystem
from gamefeatures.game.world import World
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.tags import as_tags
from gamefeatures.kernel.world.actor import Actor, spawner_of
from gamefeatures.maps.map_actors import index_in_map
from gamefeatures.players.roster import Roster


class Origin(NamedTuple):
    """Where an actor came from."""

    feature: str
    """The name of the feature that it leaves with."""
    level: str | None = None
    """The map or level that placed it, or None. Empty for a loose map, whose path may differ."""
    place: int | None = None
    """Its number among that map's actors, or None if no map placed it."""
    pawn_data: str | None = None
    """The id of the pawn data that it was made from, if it is a player's pawn."""


class Portrait(NamedTuple):
    """An actor's tags, abilities and effects, as plain data."""

    tags: tuple[str, ...] = ()
    """Each tag, as often as the actor holds it."""
    attributes: tuple[tuple[str, float], ...] = ()
    """Each attribute's name in lower case, with its current value."""
    cues: tuple[str, ...] = ()
    """The cues of the lasting effects that are in force."""
    running: tuple[str, ...] = ()
    """The names of the abilities that are running."""
    timed: tuple[tuple[str, float], ...] = ()
    """The tags that effects such as cooldowns grant, each with the world's time at its end."""


_BLANK = Portrait()


def replicated_actors(world: World) -> list[Actor]:
    """Return the actors that clients get, oldest first, without looking at any others."""
    found: dict[int, Actor] = {}
    for cls, info in world.kernel.index.actor_classes.items():
        if issubclass(cls, Actor) and cls.replicated:
            found.update(info.members)
    return [found[number] for number in sorted(found)]


def origin_of(actor: Actor) -> Origin:
    """Return where an actor came from."""
    pawn_data = actor.world.kernel.extension(Roster).pawn_data_of(actor)
    game = actor.world.game
    level = "" if actor.level == game.map and game.url.file else actor.level
    return Origin(spawner_of(actor).feature.name, level, index_in_map(actor), pawn_data)


def portrait_of(actor: Actor) -> Portrait:
    """Return an actor's portrait. A pawn's leaves out what was granted to its player's state."""
    if (system := existing_system(actor)) is None:
        return _BLANK if actor._tags_ is None else Portrait(tuple(actor._tags_.held()))
    if system.effects.active:  # They do not say when they change.
        return _portray(system)
    portrait: Portrait = system.portrait or _portray(system)
    system.portrait = portrait
    return portrait


def _portray(system: AbilitySystem) -> Portrait:
    actor = system.actor
    tags = tuple(actor.tags.held())
    store, effects = system.attributes, system.effects.active
    attributes = tuple([(key, store.values[key]) for key in store.entries])
    running = tuple([each.name for each in system.grants if each.run is not None])
    if not effects:
        return Portrait(tags, attributes, (), running)
    in_force = [each for each in effects if each.in_force]
    cues = tuple(tag for each in in_force for tag in as_tags(each.effect.cues))
    timed = tuple(
        (tag, actor.world.kernel.clock.seconds(each.expires))
        for each in in_force
        if each.expires < math.inf
        for tag in as_tags(each.effect.grants)
    )
    return Portrait(tags, attributes, cues, running, timed)


def watch_cues(world: World, scope: Scope, watcher: Callable[[Cue, bool], object]) -> None:
    """Call `watcher` with every cue, even one that nothing handles, until `scope` closes.

    Its second argument says whether the actor's own client has already predicted the cue.
    """
    world.kernel.extension(Cues).watchers.add(scope, watcher, "cues")
