"""Lines for the feed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from gamefeatures import Actor, Scope, World, WorldAction, translatable
from gamefeatures_topdown import Sprite
from shooter_core.equipment import Equipment
from shooter_core.health import Eliminated
from shooter_core.teams import player_of, team_of


@dataclass(frozen=True, kw_only=True)
class Announced:
    """The event that puts a line in every player's feed, such as "Ada eliminated Bo"."""

    replicated: ClassVar[bool] = True
    """It is true, so the server sends the event to every client."""

    who: str
    """The start of the line, such as a player's name."""
    did: str
    """The verb, which each player sees in their own language. Mark it with `translatable`."""
    what: str = ""
    """The end of the line, which may be empty."""
    icon: str = ""
    """A `feature/path`, drawn in place of `did`."""
    teams: tuple[str, str] = ("", "")
    """The teams in whose colours `who` and `what` are written."""
    translate: tuple[bool, bool] = (False, False)
    """Whether `who` and `what` are the game's own words, and not players' names."""


class AnnounceEliminations(WorldAction):
    """Put a line in the feed for each elimination."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.on(scope, Eliminated, lambda event: world.emit(_line(event)))


def _line(event: Eliminated) -> Announced:
    target, victor = event.target, player_of(event.source) or event.instigator
    if victor is None or victor is player_of(target):
        return Announced(who=_name(target), did=translatable("fell"), teams=(team_of(target), ""))
    return Announced(
        who=_name(victor),
        did=translatable("eliminated"),
        what=_name(target),
        icon=_icon(event.source),
        teams=(team_of(victor), team_of(target)),
    )


def _name(actor: Actor) -> str:
    return actor.name or type(actor).__name__


def _icon(source: Actor | None) -> str:
    if source is None:
        return ""
    if source.tags.has("Status.Attacking.Melee"):
        return "shooter_core/images/melee.png"
    if equipment := source.get(Equipment):
        return equipment.weapon.icon
    return sprite.image if (sprite := source.get(Sprite)) else ""
