"""Spawns players' pawns, and makes them again when their data changes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol

from gamefeatures.abilities.handle import system_of
from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.world.actor import Position, fault_scope, mark_kept, report_on
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING, Maker, Origin
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.players.actors import Controller, Pawn, PlayerStart
from gamefeatures.players.pawn_data import PawnData
from gamefeatures.players.roles import RoleClasses


@dataclass(eq=False)
class PlayerSlot:
    """What the roster knows of one player: its owner, its pawn, and whether one is due."""

    player: Controller
    scope: Scope
    """What the player was added under."""
    origin: Origin | None
    maker: Maker
    """Names the player's actors. Its scope ends when the player leaves."""
    kept_pawn: Pawn | None = None
    """A pawn that has travelled with the player. It becomes the first pawn here."""
    pawn: Pawn | None = None
    data_id: str | None = None
    """The id of the pawn data that the last pawn was made from."""
    tables: object = None
    """The data that the last pawn was made from, to tell when it has changed."""
    due_pawn: bool = True


class SpawnChoices(Protocol):
    """What the experience, the URL and the map have chosen."""

    roles: RoleClasses
    start_name: str
    free_spot: Position


class PawnSpawner:
    """The maker of the pawns of one world's players."""

    def __init__(self, kernel: Kernel, choices: SpawnChoices) -> None:
        self._kernel, self._world, self._choices = kernel, kernel.world, choices

    def check(self, data_id: str) -> None:
        for ability_set in self._world.data(data_id, PawnData).ability_sets:
            self._world.data(ability_set, AbilitySet)

    def data_id(self, slot: PlayerSlot) -> str | None:
        """Return the player's own pawn data while its feature is active, else the experience's."""
        own = slot.player.state.pawn_data
        if not (own and self._kernel.scope_of(normal_name(own).partition("/")[0])):
            own = self._choices.roles.pawn
        return own and self._kernel.data.full_id(own, PawnData)

    def tables(self, data_id: str | None) -> Any:
        """Return all that a pawn would be made from, as plain data."""
        data = self._kernel.data
        sets = self._world.data(data_id, PawnData).ability_sets if data_id else ()
        ids = [data_id, *(data.full_id(each, AbilitySet) for each in sets)]
        return [data.table(each) for each in ids if each]

    def _is_pawnless(self) -> bool:
        mode = self._world.game.game_mode
        return mode is not None and not mode.spawns_pawns

    def is_replaced(self, slot: PlayerSlot) -> bool:
        if self._is_pawnless():
            return slot.pawn is not None
        try:
            return self.data_id(slot) != slot.data_id
        except GameFeaturesError:
            return False

    def is_patched(self, slot: PlayerSlot) -> bool:
        try:
            return slot.pawn is not None and bool(slot.tables != self.tables(slot.data_id))
        except GameFeaturesError:
            return False

    def spawn_or_fault(self, slot: PlayerSlot) -> None:
        try:
            self.spawn(slot)
        except PLUGIN_ERRORS as error:
            data_id = slot.player.state.pawn_data or self._choices.roles.pawn or ""
            blamed = self._kernel.scope_of(data_id.partition("/")[0]) or slot.maker.scope
            self._kernel.faults.report(error, blamed, f"spawning a pawn for {slot.player.name}")

    def spawn(self, slot: PlayerSlot) -> None:
        if self._is_pawnless():
            return  # It stays due, for a later game mode.
        # A pawn is its player's, and no contribution of whoever asked for it.
        self._kernel.origins.run(Maker("spawn", slot.maker.scope, slot.player), self._spawn, slot)

    def _spawn(self, slot: PlayerSlot) -> None:
        kernel, slot.due_pawn = self._kernel, False
        data_id = self.data_id(slot) if self._world.authority else slot.data_id
        if data_id:
            self._world.data(data_id, PawnData)  # If that is broken, the old pawn stays.
        if (old := slot.pawn) is not None:
            kernel.actors.destroy(old, EndReason.DESTROYED)
        if slot.pawn not in (None, old) or not (slot.maker.open and slot.player.alive):
            return  # The old pawn's end has already respawned the player, or taken it away.
        origin = Origin(slot.maker, "pawn")
        if kernel.origins.restorer is not None and kernel.origins.admit(origin).spent:
            slot.data_id = data_id
            return
        pawn = self.make(slot, data_id, self._start_position(slot.player))
        kernel.actors.move_to_free_spot(pawn, "nearby", insist=True)
        kernel.actors.start([pawn])

    def make(self, slot: PlayerSlot, data_id: str | None, position: Position | None) -> Pawn:
        """Create a pawn that has yet to start."""
        kernel, player, origin = self._kernel, slot.player, Origin(slot.maker, "pawn")
        data = self._world.data(data_id, PawnData) if data_id else PawnData()
        home = kernel.scope_of((data_id or "").partition("/")[0]) or kernel.root
        life = home.child(until=slot.maker.scope)
        life.label = FLEETING
        kept, slot.kept_pawn = slot.kept_pawn, None

        def set_up(pawn: Pawn) -> None:
            slot.pawn, slot.data_id, slot.tables = pawn, data_id, self.tables(data_id)
            pawn.name, pawn.owner, pawn.position = player.name, player, position
            pawn.scope.record("pawn", type(pawn).__name__, lambda: ended(pawn))
            pawn.input_contexts, system_of(pawn).relationships = data.input, data.relationships
            for ability_set in data.ability_sets:
                maker = Maker(ability_set, pawn.scope, pawn)
                kernel.origins.run(maker, pawn.abilities.grant_set, pawn.scope, ability_set)
            if pawn is kept:
                mark_kept(pawn, pawn.scope)
            player.possess(pawn)

        def ended(pawn: Pawn) -> None:
            if slot.pawn is pawn:
                slot.pawn = None
                slot.due_pawn |= not origin.spent  # It did not die, but left with its data or code.
            life.close()

        template = ActorTemplate(type=data.type, components=data.components, tags=data.tags)
        kernel.origins.unspend(origin)
        try:
            return kernel.actors.create(
                life, Pawn, (), template, None, set_up, origin=origin, reuse=kept
            )
        except BaseException:
            life.close()
            raise

    def _start_position(self, player: Controller) -> Position:
        starts, mode = self._world.actors(PlayerStart), self._world.game.game_mode
        named = [
            start
            for start in starts
            if start.name.casefold() == self._choices.start_name.casefold()
        ]
        if self._choices.start_name and named and not player.bot:
            starts = named
        if not (mode and starts):
            return self._choices.free_spot
        try:
            position = mode.choose_start(player, starts).position
        except PLUGIN_ERRORS as error:
            report_on(mode, error, fault_scope(mode), f"{type(mode).__name__}.choose_start")
            position = starts[0].position
        return position or (0.0, 0.0)
