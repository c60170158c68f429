"""Changes the class of a live actor, so that a player stays the same object across experiences."""

from gamefeatures.basics.scope import Scope
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component, EndReason
from gamefeatures.world.population import Rule


def recast(actor: Actor, cls: type[Actor], author: Scope | None, *, construct: bool = True) -> None:
    """End the old class's play and begin the new one's. Components stay, with their state.

    `author` is blamed for the new class's hooks. A rollback does not `construct` again, so the
    old class finds its attributes as it left them.
    """
    if type(actor) is cls or not actor.alive:
        return
    world = actor.world
    lifecycle, old, new = world._lifecycle, world._population[type(actor)], world._population[cls]
    lifecycle.end_own_play(actor, EndReason.REMOVED)
    kept: tuple[Rule, ...] = new.early + new.late
    for rule in reversed(old.early + old.late):
        if rule not in kept:
            rule.leave(actor)
    if not actor.alive:
        return
    actor.__class__, actor._author_ = cls, author
    del old.members[actor.id]
    world._population[cls].members[actor.id] = actor
    if construct:
        lifecycle.construct(actor, {})
        lifecycle.call(actor, "pre_initialize")
    fresh: list[Component] = []
    for rule in kept:
        rule.reach(actor, fresh)
    world._assembly.catch_up(actor, fresh)
    if construct and not actor._is_puppet_:
        lifecycle.call(actor, "post_initialize")
    lifecycle.begin_own_play(actor)
