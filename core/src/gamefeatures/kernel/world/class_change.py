"""Changes the class of a live actor, so that a player stays the same object across experiences."""

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component, EndReason


def set_class_owner(actor: Actor, owner: Scope | None) -> None:
    """Blame an actor's hooks on the feature that chose its class, and not on its spawner."""
    actor._class_owner_ = owner


def change_class(actor: Actor, cls: type[Actor], owner: Scope | None, construct: bool) -> None:
    """End the old class's play and begin the new one's. Components stay, with their state.

    A rollback does not `construct` again, so the old class finds its attributes as it left them.
    """
    if type(actor) is cls or not actor.alive:
        return
    kernel = actor.world.kernel
    actors, old, new = kernel.actors, actor._info_, kernel.index.info(cls)
    actors.end_own_play(actor, EndReason.REMOVED)
    kept = new.component_rules | new.callback_rules
    for rule in reversed(old.component_rules | old.callback_rules):
        if rule not in kept:
            rule.revert([actor])
    if not actor.alive:
        return
    actor.__class__, actor._info_ = cls, kernel.index.info(cls)
    set_class_owner(actor, owner)
    del old.members[actor.id]
    actor._info_.members[actor.id] = actor
    if construct:
        actors.construct(actor, {})
        actors.call(actor, "pre_initialize")
    fresh: list[Component] = []
    for rule in kept:
        rule.apply([actor], fresh)
    kernel.components.catch_up(fresh)
    if construct:
        actors.post_initialize(actor)
    actors.begin_own_play(actor)
