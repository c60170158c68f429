"""The thin actors of every game. Features add components to them; experiences may subclass them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, ClassVar

from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.listeners import Listeners
from gamefeatures.kernel.base.scope import Scope, callable_name
from gamefeatures.kernel.data.tags import tag_key
from gamefeatures.kernel.world.actor import Actor, Position, reporter
from gamefeatures.players.commands import Commands
from gamefeatures.players.input import BLOCKED, Axis, InputState, PlayerInput

if TYPE_CHECKING:
    from gamefeatures.abilities.handle import Abilities
    from gamefeatures.abilities.system import AbilitySystem
    from gamefeatures.players.hud import Hud


class Pawn(Actor):
    """A body that a player can possess."""

    replicated = True
    """Clients get a copy of it."""
    controller: Controller | None = None
    """The player that possesses it."""
    input_contexts: tuple[str, ...] = ()
    """The `input` of its pawn data, for whichever plugin turns keys into input tags."""

    @property
    def abilities(self) -> Abilities:
        """What the pawn can do, with what was granted to its player's state."""
        return ability_system(self).handle


class PlayerStart(Actor):
    """A place where pawns appear. `#name` in the URL picks one."""


class PlayerState(Actor):
    """What everyone may know of a player, and what outlasts the player's pawns."""

    replicated = True
    """Clients get a copy of it."""
    _made_by_ = "`game.add_player`"
    _also_state_: ClassVar = {"pawn_data": None}
    player: Controller
    """The player that it belongs to."""
    pawn_data: str | None = None
    """The id of pawn data that this player's next pawn gets, instead of the experience's."""

    @property
    def abilities(self) -> Abilities:
        """Abilities that last across pawns. They act through the current one."""
        return ability_system(self).handle


class Controller(Actor):
    """A player: a person or a bot. Both play through the same input tags.

    `destroy()` takes the player out of the game, with its state and the pawn spawned for it.
    """

    replicated = True
    """Clients get a copy of it."""
    _made_by_ = "`game.add_player`"
    state: PlayerState
    """The actor that holds what outlasts this player's pawns, such as a score."""
    bot: bool = False
    """Whether the player is a bot. `AddWidgets` gives bots nothing."""
    local: bool = True
    """False for a player who plays on another machine, and so has no HUD or keys on this one."""
    identity: str = ""
    """What the game recognizes a returning player by. See `game.add_player`."""
    _abilities_: AbilitySystem
    """Those of `state`."""
    _pawn_: Pawn | None = None
    _possession_: Scope | None = None
    _input_hearers_: Listeners | None = None
    _park_: Callable[[Controller], None] | None = None

    @property
    def pawn(self) -> Pawn | None:
        """The possessed pawn, if there is one."""
        return self._pawn_

    @cached_property
    def hud(self) -> Hud:
        """The widgets and menus that this player is shown."""
        from gamefeatures.players.hud import Hud

        return Hud(self)

    def destroy(self) -> None:
        """Take the player out of the game. One with an `identity` can return as they were."""
        if self.identity and self.alive and self._park_:
            self._park_(self)
        super().destroy()

    def press(self, tag: str) -> None:
        """Hold an input tag down. The next tick handles it."""
        self._input_.press(tag)

    def release(self, tag: str) -> None:
        """Let go of an input tag."""
        self._input_.release(tag)

    def holds(self, tag: str) -> bool:
        """Return whether an input tag is down."""
        return tag.casefold() in self._input_.held

    def set_axis(self, tag: str, value: float | Sequence[float]) -> None:
        """Set an axis, such as movement or aim. It keeps its value until it is set again."""
        self._input_.set_axis(tag, value)

    def axis(self, tag: str) -> Axis:
        """Return an axis as `(x, y)`. It reads zero while input is blocked."""
        given = self._input_
        if given.blocked or given.menu:
            return 0.0, 0.0
        return given.axes.get(tag.casefold(), (0.0, 0.0))

    def send(self, command: object) -> None:
        """Send a command to its handler, from any machine. See `world.on_command`.

        A copy arrives once, in order, with the input of a later tick, even while input is blocked.
        One that does not fit its annotations or the limits is a CommandError.
        """
        Commands.of(self.world).send(self, command)

    @property
    def viewpoint(self) -> Actor | None:
        """The actor that the player looks from: the pawn, unless `view_from` names another."""
        return self._viewpoints_[-1] if self._viewpoints_ else self._pawn_

    @property
    def camera(self) -> Position | None:
        """The position of `viewpoint`, or None if there is none."""
        viewpoint = self.viewpoint
        return viewpoint.position if viewpoint else None

    def view_from(self, scope: Scope, actor: Actor) -> None:
        """Put the camera on an actor, until `scope` or the actor ends. The newest call wins."""
        view = scope.child(until=actor.scope).child(until=self.scope)
        view.record("camera", type(actor).__name__, lambda: self._viewpoints_.remove(actor))
        self._viewpoints_.append(actor)

    def before_input(self, scope: Scope, call: Callable[[], object]) -> None:
        """Call `call` in each tick, just before input is handled. A bot presses its tags here."""
        self._input_sources_.add(scope, call, "input", self.scope)

    def on_input(self, scope: Scope, listener: Callable[[PlayerInput], object]) -> None:
        """Call `listener` with each tick's input just before it is handled, to send or record it.

        This includes input that a menu takes, whose `menu` is then set.
        """
        if self._input_hearers_ is None:
            self._input_hearers_ = Listeners(reporter(self))
        self._input_hearers_.add(scope, listener, "input", self.scope)

    def on_press(self, scope: Scope, tag: str, call: Callable[[], object]) -> None:
        """Call `call` when an input tag is pressed and no menu takes it, until `scope` closes."""
        key = tag_key(tag)

        def hear(given: PlayerInput) -> None:
            if key in given.pressed and not given.menu:
                call()

        hear.__qualname__ = callable_name(call)  # For the ledger, and for a fault.
        self.on_input(scope, hear)

    def feed(self, given: PlayerInput, *, raw: bool = False) -> None:
        """Give the next tick the input that `on_input` heard in another game.

        Tags that `given` does not hold are released. It goes to the menu that its `menu` names, or
        else to the pawn. With `raw`, any menu that is open here takes it.
        """
        self._input_.feed(given, raw)

    def possess(self, pawn: Pawn | None) -> None:
        """Take control of a pawn, from whoever has it; or, with None, let go of this one."""
        if pawn is self._pawn_:
            return
        if pawn is not None and not (
            isinstance(pawn, Pawn) and pawn.alive and self.alive and pawn.world is self.world
        ):
            raise GameFeaturesError(f"{self!r} cannot possess {pawn!r}: no live pawn of its world.")
        while self._possession_ is not None:
            if self._possession_.closed:
                self._let_go_()
            else:
                self.world.kernel.faults.close(self._possession_, self)
        if pawn is None or not pawn.alive:
            return
        if pawn.controller is not None:
            pawn.controller.possess(None)
        self._possession_ = self.scope.child(until=pawn.scope)
        self._possession_.record("possession", type(pawn).__name__, self._let_go_)
        self._pawn_, pawn.controller = pawn, self
        self._abilities_.link(ability_system(pawn))

    @cached_property
    def _viewpoints_(self) -> list[Actor]:
        return []

    @cached_property
    def _input_(self) -> InputState:
        return InputState()

    @cached_property
    def _input_sources_(self) -> Listeners:
        return Listeners(reporter(self))

    def _let_go_(self) -> None:
        # Abilities are cancelled while they still have their pawn. One may possess another.
        pawn, abilities = self._pawn_, self._abilities_
        abilities.stop_for_death()
        if pawn is not None and pawn is self._pawn_:
            self._pawn_ = self._possession_ = pawn.controller = None
            abilities.link(None)


class _OfOneWorld(Actor):
    """An actor that each world has its own of."""

    _made_by_ = "the game"

    def keep(self, scope: Scope) -> None:
        """Raise an error, since each world has a new one of these actors."""
        raise GameFeaturesError(
            f"Each world has a new {type(self).__name__}, so it cannot be kept. "
            "Put what should travel on an actor of its own, and keep that."
        )


class GameState(_OfOneWorld):
    """What everyone may know of the game, such as the score."""

    replicated = True
    """Clients get a copy of it."""


class GameMode(_OfOneWorld):
    """The rules of the game. It exists only where the world has authority."""

    spawns_pawns: ClassVar[bool] = True
    """False in a game whose players have no bodies, such as a strategy game."""

    def choose_start(self, player: Controller, starts: list[PlayerStart]) -> PlayerStart:
        """Pick a new pawn's start: by default, the first with the fewest pawns on it."""
        taken = [pawn.position for pawn in self.world.actors(Pawn)]
        return min(starts, key=lambda start: taken.count(start.position))


def ability_system(actor: Actor) -> AbilitySystem:
    return _system_finder()(actor)


@cache
def _system_finder() -> Callable[[Actor], AbilitySystem]:
    from gamefeatures.abilities.handle import system_of  # A game with no player does without.

    return system_of


def read_input(player: Controller) -> None:
    """Give one tick's input to the open menu, or else to the player's abilities."""
    player._input_sources_.notify()
    given = player._input_
    hud, before, raw = player.hud, given.menu, given.raw
    # Menus differ between machines, as a click closes only one copy. So fed input names its own.
    given.menu = hud._menu_name() if given.fed_menu is None else given.fed_menu
    if given.fed_menu is not None and before and before != given.menu:
        hud._follow(before, given.menu)
    given.fed_menu, given.raw = None, False
    if player._input_hearers_ is not None:
        player._input_hearers_.notify(given.peek())
    if raw and hud.focus is not None:
        hud._hear(given.block())
        return
    for_menu = given.divert() if given.menu else None
    abilities, tags = player._abilities_, player._tags_
    if abilities.has_tag(BLOCKED) or (tags is not None and tags.has(BLOCKED)):
        given.block()
    elif frame := given.take():
        abilities.handle_input(*frame)
    if for_menu is not None and given.menu == hud._menu_name():
        hud._hear(for_menu)
