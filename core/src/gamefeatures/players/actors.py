"""The thin actors of every game. Features add components to them; experiences may subclass them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from gamefeatures.abilities.input import BLOCKED, Axis, InputState, PlayerInput
from gamefeatures.abilities.system import Abilities
from gamefeatures.basics.errors import GameFeaturesError
from gamefeatures.basics.listeners import Listeners
from gamefeatures.basics.scope import Scope
from gamefeatures.hud.hud import Hud
from gamefeatures.world.actor import Actor, Position


class Pawn(Actor):
    """A body that a player can possess."""

    replicated = True
    controller: Controller | None = None
    """The player that possesses it."""
    input_contexts: tuple[str, ...] = ()
    """The `input` of its pawn data, for whichever plugin turns keys into input tags."""

    @property
    def abilities(self) -> Abilities:
        """What the pawn can do, with what was granted to its player's state."""
        return Abilities.of(self)

    @property
    def _is_local_players_(self) -> bool:
        return self.controller is not None and self.controller.local


class PlayerStart(Actor):
    """A place where pawns appear. `#name` in the URL picks one."""


class PlayerState(Actor):
    """What everyone may know of a player, and what outlasts the player's pawns."""

    replicated = True
    _made_by_ = "`game.add_player`"
    player: Controller
    pawn_data: str | None = None
    """The id of pawn data that this player's next pawn gets, instead of the experience's."""

    @property
    def abilities(self) -> Abilities:
        """Abilities that last across pawns. They act through the current one."""
        return Abilities.of(self)

    @property
    def _is_local_players_(self) -> bool:
        return self.player.local


class Controller(Actor):
    """A player: a person or a bot. Both play through the same input tags.

    `destroy()` takes the player out of the game, with its state and the pawn spawned for it.
    """

    replicated = True
    _made_by_ = "`game.add_player`"
    state: PlayerState
    bot: bool = False
    local: bool = True
    """False for a player who plays on another machine, and so has no HUD or keys on this one."""
    _pawn_: Pawn | None = None
    _possession_: Scope | None = None
    _input_hearers_: Listeners | None = None

    @property
    def pawn(self) -> Pawn | None:
        """The possessed pawn, if there is one."""
        return self._pawn_

    @cached_property
    def hud(self) -> Hud:
        """What this player is shown."""
        return Hud(self)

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
        return self._input_.axis(tag)

    @property
    def viewpoint(self) -> Actor | None:
        """The actor that the player looks from: the pawn, unless `view_from` names another."""
        return self._viewpoints_[-1] if self._viewpoints_ else self._pawn_

    @property
    def camera(self) -> Position | None:
        """Where `viewpoint` is."""
        viewpoint = self.viewpoint
        return viewpoint.position if viewpoint else None

    def view_from(self, scope: Scope, actor: Actor) -> None:
        """Put the camera on an actor, until `scope` or the actor ends. The newest call wins."""
        view = scope.child(until=actor.scope).child(until=self.scope)
        view._record("camera", type(actor).__name__, lambda: self._viewpoints_.remove(actor))
        self._viewpoints_.append(actor)

    def before_input(self, scope: Scope, call: Callable[[], object]) -> None:
        """Call in each tick, just before input is handled: the place to press and release."""
        self._input_sources_.add(scope, call, "input", self.scope)

    def on_input(self, scope: Scope, listener: Callable[[PlayerInput], object]) -> None:
        """Hear each tick's input just before it is handled, to send it or to record it."""
        if self._input_hearers_ is None:
            self._input_hearers_ = Listeners(self._fault_)
        self._input_hearers_.add(scope, listener, "input", self.scope)

    def feed(self, given: PlayerInput) -> None:
        """Give the next tick the input that `on_input` heard elsewhere. What it lacks is let go."""
        self._input_.feed(given)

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
                self.world._faults.close(self._possession_, self)
        if pawn is None or not pawn.alive:
            return
        if pawn.controller is not None:
            pawn.controller.possess(None)
        self._possession_ = self.scope.child(until=pawn.scope)
        self._possession_._record("possession", type(pawn).__name__, self._let_go_)
        self._pawn_, pawn.controller = pawn, self
        self.state.abilities._link(pawn.abilities)

    @property
    def _is_local_players_(self) -> bool:
        return self.local

    @cached_property
    def _viewpoints_(self) -> list[Actor]:
        return []

    @cached_property
    def _input_(self) -> InputState:
        return InputState()

    @cached_property
    def _input_sources_(self) -> Listeners:
        return Listeners(self._fault_)

    def _let_go_(self) -> None:
        # Abilities are cancelled while they still have their pawn. One may possess another.
        pawn, abilities = self._pawn_, self.state.abilities
        abilities._stop_for_death()
        if pawn is not None and pawn is self._pawn_:
            self._pawn_ = self._possession_ = pawn.controller = None
            abilities._link(None)

    def _read_input_(self) -> None:
        self._input_sources_.tell()
        if self._input_hearers_:
            self._input_hearers_.tell(self._input_.peek())
        abilities = self.state.abilities
        if self.hud.focus is not None:
            self.hud._send(self._input_.block())
        elif abilities._has_tag(BLOCKED) or self.tags.has(BLOCKED):
            self._input_.block()
        elif frame := self._input_.take():
            abilities._handle(frame)


class GameState(Actor):
    """What everyone may know of the game, such as the score."""

    replicated = True
    _made_by_ = "the game"


class GameMode(Actor):
    """The rules of the game. It exists only where the world has authority."""

    _made_by_ = "the game"

    def choose_start(self, player: Controller, starts: list[PlayerStart]) -> PlayerStart:
        """Pick a new pawn's start: by default, the first with the fewest pawns on it."""
        taken = [pawn.position for pawn in self.world.actors(Pawn)]
        return min(starts, key=lambda start: taken.count(start.position))
