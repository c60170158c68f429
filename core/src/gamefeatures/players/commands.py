"""What players ask of the authority, from their sending to their handlers."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS
from gamefeatures.kernel.base.listeners import Listener, Listeners
from gamefeatures.kernel.base.scope import ClashError, Scope
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.players.command_packing import (
    CommandError,
    PackedCommand,
    check_class,
    pack,
    unpack,
)

if TYPE_CHECKING:
    from gamefeatures.game.world import World
    from gamefeatures.players.actors import Controller

log = logging.getLogger("gamefeatures")

COMMANDS_A_SECOND, COMMANDS_AT_ONCE = 20, 64
_MOST_COMPLAINTS = 20
"""For one player, who could otherwise fill the log."""


@dataclass
class _Outbox:
    """One player's commands, each with the feature that handled its class when it was sent."""

    waiting: deque[tuple[PackedCommand, str]] = field(default_factory=deque)
    rested_at: float = 0.0
    """The tick by which all that it has sent will have ceased to count against its rate."""
    script: Callable[[], Iterable[PackedCommand]] | None = None
    complaints: int = 0

    def take(self) -> list[tuple[PackedCommand, str]]:
        due = [self.waiting.popleft() for _ in range(min(len(self.waiting), COMMANDS_AT_ONCE))]
        return [(each, "") for each in self.script()] if self.script else due

    def may_complain(self) -> bool:
        self.complaints += 1
        return self.complaints <= _MOST_COMPLAINTS


class Commands:
    """One world's commands, for plugins that carry or record them: `Commands.of(world)`."""

    def __init__(self, kernel: Kernel) -> None:
        """:meta private:"""
        self._kernel = kernel
        self._handlers: dict[str, tuple[type, Listener]] = {}
        self._outboxes: dict[Controller, _Outbox] = {}
        self._watchers = Listeners(kernel.faults.report)

    @staticmethod
    def of(world: World) -> Commands:
        """Return a world's commands."""
        return world.kernel.extension(Commands)

    def take(self, player: Controller) -> list[PackedCommand]:
        """On a client: remove and return what a player has sent, to pass it to the server."""
        return [each for each, _ in self._outbox(player).take()]

    def receive(self, player: Controller, command: PackedCommand) -> None:
        """Queue a command from another machine, or raise a CommandError if its fields are bad.

        The caller limits their rate. One that has no handler is no error: that may just have left.
        """
        if found := self._handlers.get(command.name):
            unpack(found[0], command.fields)
        self._queue(player, command)

    def watch(self, scope: Scope, listener: Callable[[Controller, PackedCommand], object]) -> None:
        """Call `listener` with each command just before its handler, until `scope` closes."""
        self._watchers.add(scope, listener, "commands")

    def script(self, player: Controller, source: Callable[[], Iterable[PackedCommand]]) -> None:
        """Ignore what a player sends, and in each tick handle what `source` returns instead."""
        self._outbox(player).script = source

    def handle(self, scope: Scope, cls: type, call: Callable[[Controller, Any], object]) -> None:
        """Do the work of `world.on_command`. :meta private:"""
        check_class(cls)
        kernel, name = self._kernel, self._kernel.library.name_of_class(cls)
        if scope.presenter is not None:
            raise CommandError(
                f"A server has no widget or `client` action, so one cannot handle {cls.__name__}."
            )
        if holder := self._feature_for(name):
            raise ClashError(
                f"{scope.feature.name} handles {cls.__name__}, which {holder} already handles. "
                "To let several hear of a command, have its one handler emit an event.",
                holder,
            )

        def remove(listener: Listener) -> None:
            del self._handlers[name]
            kernel.events.from_play.pop(listener, None)

        listener = Listener(scope, call, f"command {cls.__name__}", remove)
        self._handlers[name] = cls, listener
        if kernel.origins.current is None:  # A saved game will lack it.
            kernel.events.from_play[listener] = None

    def send(self, player: Controller, command: object) -> None:
        """Do the work of `player.send`. :meta private:"""
        kernel, cls = self._kernel, type(command)
        if not (player.local or kernel.authority.complete):
            raise CommandError(f"A client can send {cls.__name__} only for its own player.")
        packed = PackedCommand(kernel.library.name_of_class(cls), pack(command))
        outbox, now = self._outbox(player), kernel.clock.ticks
        pause = kernel.clock.rate / COMMANDS_A_SECOND
        if outbox.rested_at - now > (COMMANDS_AT_ONCE - 0.999) * pause:
            raise CommandError(
                f"{cls.__name__} is one command too many: a player may send {COMMANDS_A_SECOND} "
                f"a second, and {COMMANDS_AT_ONCE} at once. For a steady stream, use an axis."
            )
        outbox.rested_at = max(outbox.rested_at, now) + pause
        self._queue(player, packed)

    def deliver(self, players: Iterable[Controller]) -> None:
        """Give each waiting command to its handler. :meta private:"""
        if not self._outboxes:
            return
        # In the order of joining, which a replay has too. It lacks that of sending.
        self._outboxes = {each: self._outboxes[each] for each in players if each in self._outboxes}
        if self._kernel.authority.complete:
            due = [(p, box, each) for p, box in self._outboxes.items() for each in box.take()]
            for player, outbox, (command, meant_for) in due:
                if player.alive:
                    self._deliver(player, outbox, command, meant_for)

    def _deliver(
        self, player: Controller, outbox: _Outbox, command: PackedCommand, meant_for: str
    ) -> None:
        try:
            if (found := self._handlers.get(command.name)) is None:
                raise CommandError("Nothing handles it.")
            if meant_for not in ("", self._feature_for(command.name)):
                raise CommandError(f"It was meant for {meant_for}.")
            cls, listener = found
            value = unpack(
                cls, command.fields
            )  # Only now, for a reload may have changed the class.
        except CommandError as error:
            if outbox.may_complain():
                log.warning("%.80r from %s is dropped. %s", command.name, player.name, error)
            return
        self._watchers.notify(player, command)
        try:
            listener.timed()(player, value)
        except PLUGIN_ERRORS as error:
            # Unlike a listener it stays, or one player's odd values would stop it for everybody.
            if outbox.may_complain():
                doing = f"{listener.step.kind} {listener.step.what}"
                self._kernel.faults.report(error, listener.step.scope, doing, player)

    def _queue(self, player: Controller, command: PackedCommand) -> None:
        self._outbox(player).waiting.append((command, self._feature_for(command.name)))

    def _outbox(self, player: Controller) -> _Outbox:
        return self._outboxes.setdefault(player, _Outbox())

    def _feature_for(self, name: str) -> str:
        return self._handlers[name][1].step.scope.feature.name if name in self._handlers else ""
