"""The players of one game, and the pawns that are spawned for them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from gamefeatures.basics.errors import PLUGIN_ERRORS, GameFeaturesError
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
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World

A = TypeVar("A", bound=Actor)


@dataclass(frozen=True)
class Cast:
    """The classes and pawn data that an experience chooses."""

    game_mode: type[GameMode] = GameMode
    game_state: type[GameState] = GameState
    controller: type[Controller] = Controller
    player_state: type[PlayerState] = PlayerState
    pawn: str | None = None


@dataclass(eq=False)
class _Seat:
    player: Controller
    scope: Scope
    """Ends when the player leaves."""
    pawn: Pawn | None = None
    recipe: object = None
    """The data that `pawn` was made from, to tell when it has changed."""
    due_pawn: bool = True
    last_seen: tuple[str | None, Position | None] = (None, None)
    """The last pawn's data and position: one that is only rebuilt stays where it was."""


class Roster:
    def __init__(self, world: World, scope_of: Callable[[str], Scope]) -> None:
        self.cast = Cast()
        self.start_name = ""
        self._world = world
        self._scope_of = scope_of
        self._seats: dict[int, _Seat] = {}
        self._admitting = False
        self._spawning = False

    @property
    def players(self) -> list[Controller]:
        return [seat.player for seat in self._seats.values()]

    def join(self, scope: Scope, name: str, bot: bool) -> Controller:
        # Before the experience is known, so are its classes. The objects are handed out blank.
        player, state = Controller.__new__(Controller), PlayerState.__new__(PlayerState)
        player.name = state.name = name
        player.world = state.world = self._world
        player.state, state.player, player.bot = state, player, bot
        seat = _Seat(player, scope.child())
        seat.scope._record("player", name, lambda: self._seats.pop(id(player)))
        self._seats[id(player)] = seat
        for blank in (player, state):
            self._world._lifecycle.adopt(seat.scope, blank)
            blank.scope._record("seat", name, seat.scope.close)
        if self._admitting:
            self._admit(seat)
        if self._spawning and not seat.scope.closed:
            self._spawn_pawn(seat)
        return player

    def admit_all(self) -> None:
        """Put the controllers and states of those who joined early in the world."""
        if not self._admitting:
            self._admitting = True
            for seat in list(self._seats.values()):
                try:
                    self._admit(seat)
                except PLUGIN_ERRORS as error:
                    self._world._faults.report(error, seat.scope, f"adding {seat.player.name}")

    def spawn_due_pawns(self) -> None:
        self._spawning = self._world.authority
        for seat in list(self._seats.values()):
            if self._spawning and seat.due_pawn and not seat.scope.closed:
                try:
                    self._spawn_pawn(seat)
                except PLUGIN_ERRORS as error:
                    doing = f"spawning a pawn for {seat.player.name}"
                    self._world._faults.report(error, self._pawn_scope(seat), doing)

    def retire_outdated_pawns(self) -> None:
        """Destroy the pawns whose data has changed. `spawn_due_pawns` replaces them."""
        for seat in list(self._seats.values()):
            pawn = seat.pawn
            if pawn is not None and pawn.alive and seat.recipe != self._recipe(seat):
                seat.due_pawn = seat.player.pawn is pawn
                self._world._lifecycle.destroy(pawn, EndReason.REMOVED)

    def respawn(self, player: Controller) -> None:
        if id(player) not in self._seats:
            raise GameFeaturesError(f"{player!r} is not a player of this game.")
        if self._spawning:
            self._spawn_pawn(self._seats[id(player)])

    def close(self) -> None:
        self._spawning = False
        for seat in reversed(list(self._seats.values())):
            self._world._faults.close(seat.scope)

    def _admit(self, seat: _Seat) -> None:
        lifecycle, player = self._world._lifecycle, seat.player
        parts = [(player.state, self.cast.player_state), (player, self.cast.controller)]
        for blank, cls in parts:
            blank.__class__ = cls
            lifecycle.create(seat.scope, cls, blank=blank)
        player.state.abilities._needs_pawn = True
        self._world._input_readers.add(player.scope, player._read_input, "input")
        for step in (lifecycle.initialize, lifecycle.begin):
            for blank, _ in parts:
                step(blank)

    def _data_id(self, seat: _Seat) -> str | None:
        data_id = seat.player.state.pawn_data or self.cast.pawn
        return data_id and self._world._data.full_id(data_id, PawnData)

    def _pawn_scope(self, seat: _Seat) -> Scope:
        data_id = seat.player.state.pawn_data or self.cast.pawn or ""
        return self._scope_of(data_id.partition("/")[0])

    def _recipe(self, seat: _Seat) -> Any:
        """Return all that a pawn for this player would be made from, as plain data."""
        data = self._world._data
        try:
            if not (data_id := self._data_id(seat)):
                return None
            sets = self._world.data(data_id, PawnData).ability_sets
            return data_id, data.table(data_id), [data.table(data.full_id(s, None)) for s in sets]
        except GameFeaturesError:
            return seat.recipe

    def _spawn_pawn(self, seat: _Seat) -> None:
        world, player = self._world, seat.player
        rebuilding, seat.due_pawn = seat.due_pawn, False
        data_id = self._data_id(seat)
        data = world.data(data_id, PawnData) if data_id else PawnData()
        if seat.pawn is not None:
            world._lifecycle.destroy(seat.pawn, EndReason.DESTROYED)
        last_data_id, position = seat.last_seen
        if not (rebuilding and position and last_data_id == data_id):
            position = self._start_position(player)
        life = self._pawn_scope(seat).child(until=seat.scope)

        def set_up(pawn: Pawn) -> None:
            seat.pawn, seat.recipe = pawn, self._recipe(seat)
            pawn.name, pawn.owner = player.name, player
            pawn.scope._record("pawn", type(pawn).__name__, lambda: ended(pawn))
            for ability_set in data.ability_sets:
                pawn.abilities.grant_set(pawn.scope, ability_set)
            player.possess(pawn)

        def ended(pawn: Pawn) -> None:
            # A closed `life` means that the feature of the pawn's data left, not that it died.
            seat.due_pawn |= life.closed
            seat.pawn, seat.last_seen = None, (data_id, pawn.position)
            life.close()

        template = ActorTemplate(type=data.type, components=data.components, tags=data.tags)
        lifecycle = world._lifecycle
        try:
            pawn = lifecycle.create(life, Pawn, (), template, position, set_up)
        except BaseException:
            life.close()
            raise
        lifecycle.place(pawn, "nearby", insist=True)
        lifecycle.initialize(pawn)
        lifecycle.begin(pawn)

    def _start_position(self, player: Controller) -> Position:
        world = self._world
        starts = world.actors(PlayerStart)
        named = [start for start in starts if start.name.casefold() == self.start_name.casefold()]
        if self.start_name and named and not player.bot:
            starts = named
        mode = world.game.game_mode
        position = mode.choose_start(player, starts).position if mode and starts else None
        return position or (0.0, 0.0)
