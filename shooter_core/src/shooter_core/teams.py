"""Teams, and who is on whose side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from gamefeatures import (
    Actor,
    Component,
    Controller,
    DataChanged,
    DataError,
    Pawn,
    PlayerState,
    Scope,
    SettingChanged,
    World,
    WorldAction,
    normal_name,
    replicated,
)
from shooter_core.field_types import Side

NEUTRAL = "#e8edf5"


@dataclass(frozen=True, kw_only=True)
class Team:
    """A file under `teams/`. The setting `teams` lists those that play."""

    name: Annotated[str, Meta(min_length=1)]
    """The name that players see, by which scores and members name the team."""
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]
    """The colour that marks the team, as "#rrggbb"."""


@dataclass
class Member(Component):
    """A player's team and record, on the PlayerState."""

    team: str = replicated("")
    """The team's name. Empty where there are no teams."""
    eliminations: int = replicated(0)
    """How many other players this one has eliminated in the match."""
    deaths: int = replicated(0)
    """How many times this player has been eliminated in the match."""
    respawn_at: float = replicated(0.0)
    """The world's time at which the next pawn is due."""
    match: int = 0
    """The game's tick at which the match of this record began."""


def teams_in(world: World) -> list[Team]:
    """Return the teams that play."""
    return [world.data(each, Team) for each in world.settings["shooter_core"]["teams"]]


def player_of(actor: Actor | None) -> Controller | None:
    """Return the player behind a pawn, a player's state, or something that a player let fly."""
    for _ in range(8):  # Owners may form a loop.
        if actor is None or isinstance(actor, Controller):
            return actor
        if isinstance(actor, PlayerState):
            return actor.player
        if isinstance(actor, Pawn) and actor.controller:
            return actor.controller
        actor = actor.instigator or actor.owner
    return None


def team_of(actor: Actor | None) -> str:
    """Return the name of the team of the player behind an actor, or ""."""
    player = player_of(actor)
    member = player and player.state.get(Member)
    return member.team if member else ""


def are_allies(one: Actor | None, other: Actor | None) -> bool:
    """Return whether two different players of one team are behind two actors."""
    team = team_of(one)
    return bool(team) and team == team_of(other) and player_of(one) is not player_of(other)


def colour_of(world: World, team: str) -> str:
    """Return a team's colour as "#rrggbb". What belongs to no team is pale."""
    found = team_named(world, team)
    return found.colour if found else NEUTRAL


def tint_of(world: World, team: str) -> tuple[int, int, int, int]:
    red, green, blue = bytes.fromhex(colour_of(world, team)[1:])
    return red, green, blue, 255


def team_named(world: World, name: str) -> Team | None:
    return next(
        (each for each in teams_in(world) if normal_name(each.name) == normal_name(name)), None
    )


class AssignTeams(WorldAction, kw_only=True):
    """Put each newcomer on the smallest team."""

    side: Side = "server"

    def add_to_world(self, world: World, scope: Scope) -> None:
        known = _distinct_teams(world)
        world.each(scope, Member, lambda state, _: _assign(state))

        def follow() -> None:
            if known != (now := _distinct_teams(world)):
                known[:] = now
                _reassign(world)

        def notice(change: object) -> None:
            if known != teams_in(world):
                world.after(scope, 0, follow)  # Later, so that nobody changes sides in mid-tick.

        world.on(scope, SettingChanged, notice)
        world.on(scope, DataChanged, notice)


def _distinct_teams(world: World) -> list[Team]:
    teams, seen = teams_in(world), set[str]()
    for team in teams:
        if normal_name(team.name) in seen:
            raise DataError(f'The setting `teams` lists two teams named "{team.name}".')
        seen.add(normal_name(team.name))
    return teams


def _reassign(world: World) -> None:
    states, names = world.actors(Member), [team.name for team in teams_in(world)]
    if len(states) >= len(names) and {state[Member].team for state in states} != set(names):
        for state in states:  # A team is new or has gone, so all are dealt out afresh.
            state[Member].team = ""
    for state in states:
        _assign(state)


def _assign(state: Actor) -> None:
    names, member = [team.name for team in teams_in(state.world)], state[Member]
    if member.team not in names:
        taken = [each[Member].team for each in state.world.actors(Member)]
        member.team = min(names, key=taken.count, default="")
