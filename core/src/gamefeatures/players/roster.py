"""The players of one world."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, GameFeaturesError, SpawnError, describe
from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.records import Record
from gamefeatures.kernel.state.restore import Restoration, keeping_state
from gamefeatures.kernel.world.actor import Actor, Position, report_on
from gamefeatures.kernel.world.class_change import change_class, set_class_owner
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.kernel import Kernel, Phase
from gamefeatures.kernel.world.origins import Maker, Origin, name_label
from gamefeatures.memory.parking import PERSON, Parking
from gamefeatures.players.actors import Controller, Pawn, PlayerState, ability_system, read_input
from gamefeatures.players.commands import Commands
from gamefeatures.players.roles import ROLES, RoleClasses

if TYPE_CHECKING:
    from gamefeatures.players.pawn_spawner import PawnSpawner, PlayerSlot

A = TypeVar("A", bound=Actor)


class Roster:
    """The players of one world. It lets them join and leave, and keeps their classes and pawns."""

    state_name = "players"

    def __init__(self, kernel: Kernel) -> None:
        self.roles = RoleClasses()
        self.start_name = ""
        self.free_spot: Position = (0.0, 0.0)
        self._kernel = kernel
        self._slots: dict[Controller, PlayerSlot] = {}
        self._labels: set[str] = set()
        self._input_readers = Listeners(kernel.faults.report)
        self._spawning = False
        kernel.on_tick(Phase.INPUT, self._input_readers.notify)
        commands = kernel.extension(Commands)
        kernel.on_tick(Phase.INPUT, lambda: commands.deliver(self._slots))

    @property
    def players(self) -> list[Controller]:
        return list(self._slots)

    def join(
        self,
        scope: Scope,
        name: str,
        bot: bool,
        local: bool = True,
        reuse: Controller | None = None,
        kept_pawn: Pawn | None = None,
        *,
        identity: str = "",
        label: str = "",
    ) -> Controller:
        label = label or (
            PERSON + name_label(identity) if identity else f"player {name_label(name)}"
        )
        labels = (label + f"~{n}" * (n > 1) for n in itertools.count(1))
        label = next(each for each in labels if each not in self._labels)
        with self._kernel.extension(Parking).bringing_back(label):
            return self._seat(scope, name, label, (bot, local, identity), reuse, kept_pawn)

    def label_of(self, player: Controller) -> str:
        """Return the start of the keys of a player's actors."""
        return self._slots[player].maker.name()

    def park(self, player: Controller) -> None:
        """Keep the state of a player who is about to leave, for their return."""
        if player in self._slots and self._kernel.authority.complete:
            self._kernel.extension(Parking).park(self.label_of(player), with_references=True)

    def _seat(
        self,
        scope: Scope,
        name: str,
        label: str,
        who: tuple[bool, bool, str],
        reuse: Controller | None,
        kept_pawn: Pawn | None,
    ) -> Controller:
        from gamefeatures.players.pawn_spawner import PlayerSlot

        origins = self._kernel.origins
        maker = origins.maker(label, scope.child())
        try:
            state = self._create(maker, PlayerState, name, reuse.state if reuse else None)
            player = self._create(maker, Controller, name, reuse)
        except PLUGIN_ERRORS as error:
            maker.scope.close()
            raise SpawnError(f"{name} could not join: {describe(error)}") from error
        player.state, state.player = state, player
        player.bot, player.local, player.identity = who
        player._park_ = self.park
        player._abilities_ = ability_system(state)
        player._abilities_.needs_pawn = True
        slot = PlayerSlot(player, scope, origins.claim(f"player {name}"), maker, kept_pawn)

        def leave() -> None:
            self._labels.discard(label)
            origins.ended(self._slots.pop(player).origin, scope)

        self._input_readers.add(player.scope, partial(read_input, player), "input")
        player.scope.record("player", name, leave)
        self._slots[player] = slot
        self._labels.add(label)
        self._kernel.actors.start([state, player])
        if self._spawning and slot.due_pawn:
            self._spawner.spawn_or_fault(slot)
        return player

    def change_classes(self, roles: RoleClasses, construct: bool) -> None:
        """Give the game's and the players' actors these classes. They stay who they are."""
        self.roles = roles
        for role in ROLES.values():
            cls, name = roles.of(role)
            owner = self._kernel.scope_of(name)
            for actor in self._kernel.index.matching(role):
                try:
                    change_class(actor, cls, owner, construct)
                except PLUGIN_ERRORS as error:
                    report_on(actor, error, owner or self._kernel.root, f"making a {cls.__name__}")

    def check_pawn_data(self) -> None:
        """Raise now if no pawn could be made later."""
        if self.roles.pawn is not None:
            self._spawner.check(self.roles.pawn)

    def spawn_due_pawns(self) -> None:
        self._spawning = self._kernel.authority.complete
        for slot in list(self._slots.values()):
            if self._spawning and slot.due_pawn:
                self._spawner.spawn_or_fault(slot)

    def retire_replaced_pawns(self) -> None:
        """Destroy the pawns of players who now get other pawn data. New ones are then due."""
        for slot in list(self._slots.values()) if self._kernel.authority.complete else ():
            if not self._spawner.is_replaced(slot):
                continue
            # The rules that would have respawned a dead player may be leaving too.
            pawn, due = slot.pawn, slot.player.pawn is slot.pawn
            if pawn is not None:
                self._kernel.actors.destroy(pawn, EndReason.REMOVED)
            slot.due_pawn = due or (slot.due_pawn and pawn is None)

    def follow_data(self) -> None:
        self.retire_replaced_pawns()
        if patched := [each for each in self._slots.values() if self._spawner.is_patched(each)]:
            with keeping_state(self._kernel.world):
                for slot in patched:
                    if slot.pawn is not None:
                        self._kernel.actors.destroy(slot.pawn, EndReason.REMOVED)
                        self._spawner.spawn_or_fault(slot)

    def respawn(self, player: Controller) -> None:
        if player not in self._slots:
            raise GameFeaturesError(f"{player!r} is not a player of this game.")
        if self._spawning:
            self._spawner.spawn(self._slots[player])

    def pawn_data_of(self, actor: Actor) -> str | None:
        """Return the id of the data that a player's pawn was made from: "" for a plain one."""
        slot = self._slots.get(actor.owner) if isinstance(actor.owner, Controller) else None
        return slot.data_id or "" if slot and slot.pawn is actor else None

    def mirror_pawn(
        self,
        player: Controller,
        pawn_id: int,
        data_id: str,
        position: Position | None,
        dress: Callable[[Pawn], object],
    ) -> Pawn:
        """On a client: make the pawn that the server has spawned for a player."""
        slot, actors = self._slots[player], self._kernel.actors
        if slot.pawn is not None:
            actors.destroy(slot.pawn, EndReason.DESTROYED)
        if slot.kept_pawn is not None and slot.kept_pawn.id != pawn_id:
            slot.kept_pawn = None
        with actors.ids.using([] if slot.kept_pawn else [pawn_id]):
            pawn = self._spawner.make(slot, data_id or None, position)
        dress(pawn)
        actors.start([pawn])
        return pawn

    def remove_all(self) -> None:
        self._spawning = False
        for slot in reversed(list(self._slots.values())):
            self._kernel.faults.close(slot.maker.scope)

    def capture(self, capture: Capture) -> list[Record]:
        return [
            capture.contribution(slot)
            | {"on": slot.maker.name(), "name": player.name, "identity": player.identity}
            | {"bot": player.bot, "local": player.local, "pawn": capture.encode(player.pawn)}
            for player, slot in self._slots.items()
        ]

    def restore(self, records: list[Record], restoration: Restoration) -> None:
        def revive(record: Record, scope: Scope) -> PlayerSlot:
            self._kernel.extension(Parking).pieces.pop(record["on"], None)
            who = record["name"], record["bot"], record["local"]
            player = self.join(scope, *who, identity=record["identity"], label=record["on"])
            return self._slots[player]

        def possess() -> None:
            for slot, record in pairs:
                pawn = record["pawn"] and (restoration.decode(record["pawn"]) or slot.pawn)
                is_fit = isinstance(pawn, Pawn) and pawn.alive and slot.player.alive
                slot.player.possess(pawn if is_fit else None)

        pairs = restoration.reconcile(
            records,
            self._slots.values(),
            remove=lambda slot: self._kernel.faults.close(slot.maker.scope),
            revive=revive,
            stands_for=lambda slot, record: slot.maker.name() == record["on"],
            even_if_ended=True,  # It has taken the name, and with that the actors.
        )
        if not restoration.is_piece:
            self._slots = {slot.player: slot for slot, _ in pairs} | self._slots
        for slot, _ in pairs:
            origin = Origin(slot.maker, "pawn")
            if slot.pawn is None and self._spawning and origin.key() in restoration.unclaimed:
                self._kernel.origins.unspend(origin)
                self._spawner.spawn_or_fault(slot)
        restoration.later(possess)

    @cached_property
    def _spawner(self) -> PawnSpawner:
        from gamefeatures.players.pawn_spawner import PawnSpawner  # It brings in abilities.

        return PawnSpawner(self._kernel, self)

    def _create(self, maker: Maker, role: type[A], name: str, reuse: A | None) -> A:
        cls, author = self.roles.of(role)

        def set_up(actor: Actor) -> None:
            actor.name = name
            set_class_owner(actor, self._kernel.scope_of(author))
            actor.scope.record("seat", name, maker.scope.close)

        origin = Origin(maker, "state" if role is PlayerState else "controller")
        return self._kernel.actors.create(
            maker.scope, cls, setup=set_up, origin=origin, reuse=reuse
        )
