"""The players of one game, and the pawns that are spawned for them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.basics.errors import PLUGIN_ERRORS, GameFeaturesError, SpawnError, describe
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.scope import Scope
from gamefeatures.players.actors import (
    Controller,
    GameMode,
    GameState,
    Pawn,
    PlayerStart,
    PlayerState,
)
from gamefeatures.players.pawn_data import PawnData
from gamefeatures.world.actor import Actor, Position
from gamefeatures.world.component import EndReason
from gamefeatures.world.inheritance import Inheritance
from gamefeatures.world.recasting import recast
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World

A = TypeVar("A", bound=Actor)

ROLES: dict[str, type[Actor]] = {
    "game_mode": GameMode,
    "game_state": GameState,
    "controller": Controller,
    "player_state": PlayerState,
}
"""The keys by which an experience names subclasses, with the class that each must extend."""


@dataclass(frozen=True)
class Cast:
    """The classes and pawn data that an experience chooses."""

    classes: dict[type[Actor], tuple[type[Any], str]] = field(default_factory=dict)
    """For a role's base class: the subclass, and the feature that named it."""
    pawn: str | None = None

    def part(self, role: type[A]) -> tuple[type[A], str]:
        return self.classes.get(role, (role, ""))


@dataclass(eq=False)
class _Seat:
    player: Controller
    scope: Scope
    """Ends when the player leaves."""
    pawn: Pawn | None = None
    recipe: object = None
    """The data that `pawn` was made from, to tell when it has changed."""
    due_pawn: bool = True
    estate: Inheritance | None = None
    kept_pawn: Pawn | None = None
    """A pawn that has travelled with the player. It becomes the first pawn here."""
    last_seen: tuple[str | None, Position | None] = (None, None)
    """The last pawn's data and position: one that is only rebuilt stays where it was."""


class Roster:
    def __init__(self, world: World, scope_of: Callable[[str], Scope | None]) -> None:
        self.cast = Cast()
        self.start_name = ""
        self.free_spot: Position = (0.0, 0.0)
        self._world = world
        self._scope_of = scope_of
        self._seats: dict[int, _Seat] = {}
        self._spawning = False

    @property
    def players(self) -> list[Controller]:
        return [seat.player for seat in self._seats.values()]

    def join(
        self,
        scope: Scope,
        name: str,
        bot: bool,
        local: bool = True,
        traveller: Controller | None = None,
        kept_pawn: Pawn | None = None,
    ) -> Controller:
        lifecycle, stay = self._world._lifecycle, scope.child()
        try:
            state = self._create(stay, PlayerState, name, traveller.state if traveller else None)
            player = self._create(stay, Controller, name, traveller)
        except PLUGIN_ERRORS as error:
            stay.close()
            raise SpawnError(f"{name} could not join: {describe(error)}") from error
        player.state, state.player, player.bot = state, player, bot
        player.local = local
        state.abilities._needs_pawn = True
        self._world._input_readers.add(player.scope, player._read_input_, "input")
        player.scope._record("player", name, lambda: self._seats.pop(id(player)))
        seat = self._seats[id(player)] = _Seat(player, stay, kept_pawn=kept_pawn)
        lifecycle.start([state, player])
        if self._spawning and seat.due_pawn:
            self._spawn_or_fault(seat)
        return player

    def recast(self, cast: Cast, only_if_not: Cast | None = None, construct: bool = True) -> None:
        """Give the game's and the players' actors the classes of a cast. They stay who they are."""
        self.cast = cast
        for role in ROLES.values():
            cls, name = cast.part(role)
            author = self._scope_of(name)
            for actor in self._world.actors(role):
                if only_if_not is None or type(actor) is not only_if_not.part(role)[0]:
                    try:
                        recast(actor, cls, author, construct=construct)
                    except PLUGIN_ERRORS as error:
                        actor._fault_(
                            error, author or self._world._root, f"making a {cls.__name__}"
                        )

    def spawn_due_pawns(self) -> None:
        self._spawning = self._world.authority
        for seat in list(self._seats.values()):
            if self._spawning and seat.due_pawn:
                self._spawn_or_fault(seat)

    def retire_outdated_pawns(self) -> None:
        """Destroy the pawns whose data has changed. `spawn_due_pawns` replaces them."""
        for seat in list(self._seats.values()) if self._world.authority else ():
            pawn = seat.pawn
            if pawn is not None and pawn.alive and seat.recipe != self._recipe(seat):
                seat.due_pawn = seat.player.pawn is pawn
                estate = seat.estate = Inheritance(only_changes=True)
                estate.note([pawn])
                self._world._lifecycle.destroy(pawn, EndReason.REMOVED)
                estate.settle()
            elif pawn is None and seat.player.pawn is None and self._outgrew_its_pawn(seat):
                # The rules that would have respawned a dead player may be leaving too.
                seat.due_pawn = True

    def respawn(self, player: Controller) -> None:
        if id(player) not in self._seats:
            raise GameFeaturesError(f"{player!r} is not a player of this game.")
        if self._spawning:
            self._spawn_pawn(self._seats[id(player)])

    def mirror_pawn(
        self,
        player: Controller,
        pawn_id: int,
        data_id: str,
        position: Position | None,
        dress: Callable[[Pawn], object],
    ) -> Pawn:
        """On a client: make the pawn that the server has spawned for a player."""
        seat, lifecycle = self._seats[id(player)], self._world._lifecycle
        if seat.pawn is not None:
            lifecycle.destroy(seat.pawn, EndReason.DESTROYED)
        if seat.kept_pawn is not None and seat.kept_pawn.id != pawn_id:
            seat.kept_pawn = None
        with lifecycle.numbering([] if seat.kept_pawn else [pawn_id]):
            pawn = self._make_pawn(
                seat, data_id and self._world._data.full_id(data_id, PawnData), position
            )
        dress(pawn)
        lifecycle.start([pawn])
        return pawn

    def close(self) -> None:
        self._spawning = False
        for seat in reversed(list(self._seats.values())):
            self._world._faults.close(seat.scope)

    def _create(self, stay: Scope, role: type[A], name: str, traveller: A | None) -> A:
        cls, author = self.cast.part(role)

        def set_up(actor: Actor) -> None:
            actor.name, actor._author_ = name, self._scope_of(author)
            actor.scope._record("seat", name, stay.close)

        return self._world._lifecycle.create(stay, cls, setup=set_up, traveller=traveller)

    def _data_id(self, seat: _Seat) -> str | None:
        """Return the player's own pawn data while its feature is active, else the experience's."""
        data, own = self._world._data, seat.player.state.pawn_data
        if own and self._scope_of(normal_name(own).partition("/")[0]):
            return data.full_id(own, PawnData)
        return self.cast.pawn and data.full_id(self.cast.pawn, PawnData)

    def _recipe(self, seat: _Seat) -> Any:
        """Return all that a pawn for this player would be made from, as plain data."""
        data = self._world._data
        try:
            if not (data_id := self._data_id(seat)):
                return None
            sets = self._world.data(data_id, PawnData).ability_sets
            tables = [data.table(data.full_id(each, AbilitySet)) for each in sets]
            return data_id, data.table(data_id), tables
        except GameFeaturesError:
            return seat.recipe

    def _outgrew_its_pawn(self, seat: _Seat) -> bool:
        recipe = self._recipe(seat)
        return seat.last_seen[0] != (recipe[0] if recipe else None)

    def _spawn_or_fault(self, seat: _Seat) -> None:
        try:
            self._spawn_pawn(seat)
        except PLUGIN_ERRORS as error:
            data_id = seat.player.state.pawn_data or self.cast.pawn or ""
            blamed = self._scope_of(data_id.partition("/")[0]) or seat.scope
            self._world._faults.report(error, blamed, f"spawning a pawn for {seat.player.name}")

    def _spawn_pawn(self, seat: _Seat) -> None:
        world, player, lifecycle = self._world, seat.player, self._world._lifecycle
        rebuilding, seat.due_pawn = seat.due_pawn, False
        data_id = self._data_id(seat)
        if data_id:
            world.data(data_id, PawnData)  # If that is broken, the old pawn stays.
        if (old := seat.pawn) is not None:
            lifecycle.destroy(old, EndReason.DESTROYED)
        if seat.pawn not in (None, old) or seat.scope.closed or not player.alive:
            return  # The old pawn's end has already respawned the player, or taken it away.
        last_data_id, position = seat.last_seen
        estate, seat.estate = seat.estate, None
        if not (rebuilding and position and last_data_id == data_id):
            position, estate = self._start_position(player), None
        with world._assembly.inheriting(estate or world._assembly.inheritance):
            pawn = self._make_pawn(seat, data_id, position)
            lifecycle.place(pawn, "nearby", insist=True)
            lifecycle.start([pawn])

    def _make_pawn(self, seat: _Seat, data_id: str | None, position: Position | None) -> Pawn:
        world, player = self._world, seat.player
        data = world.data(data_id, PawnData) if data_id else PawnData()
        home = self._scope_of((data_id or "").partition("/")[0]) or world._root
        life = home.child(until=seat.scope)
        kept, seat.kept_pawn = seat.kept_pawn, None

        def set_up(pawn: Pawn) -> None:
            seat.pawn, seat.recipe = pawn, self._recipe(seat)
            pawn.name, pawn.owner, pawn._pawn_data_ = player.name, player, data_id or ""
            pawn.scope._record("pawn", type(pawn).__name__, lambda: ended(pawn))
            pawn.input_contexts, pawn.abilities._relationships = data.input, data.relationships
            for ability_set in data.ability_sets:
                pawn.abilities.grant_set(pawn.scope, ability_set)
            if pawn is kept:
                pawn._keep_(pawn.scope)
            player.possess(pawn)

        def ended(pawn: Pawn) -> None:
            if seat.pawn is pawn:
                # A closed `life` means that the feature of the pawn's data left, not that it died.
                seat.due_pawn |= life.closed
                seat.pawn, seat.last_seen = None, (data_id, pawn.position)
            life.close()

        template = ActorTemplate(type=data.type, components=data.components, tags=data.tags)
        try:
            return world._lifecycle.create(life, Pawn, (), template, position, set_up, kept)
        except BaseException:
            life.close()
            raise

    def _start_position(self, player: Controller) -> Position:
        world = self._world
        starts, mode = world.actors(PlayerStart), world.game.game_mode
        named = [start for start in starts if start.name.casefold() == self.start_name.casefold()]
        if self.start_name and named and not player.bot:
            starts = named
        if not (mode and starts):
            return self.free_spot
        try:
            position = mode.choose_start(player, starts).position
        except PLUGIN_ERRORS as error:
            mode._fault_(error, mode._blamed_, f"{type(mode).__name__}.choose_start")
            position = starts[0].position
        return position or (0.0, 0.0)
