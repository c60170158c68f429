"""Takes each change of mods through the same steps: plan, ask, apply, and follow in the game."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from gamefeatures import Game, GameFeaturesError, Widget
from gamefeatures.modding import mod_places
from gamefeatures_mods.candidates import Candidate
from gamefeatures_mods.explaining import ADD_AN_INDEX
from gamefeatures_mods.finding import all_candidates, newest
from gamefeatures_mods.menus.dialogs import Dialog, code_warning, lines_of, paragraph, titles_of
from gamefeatures_mods.menus.work import Work, Working
from gamefeatures_mods.mods import Mods
from gamefeatures_mods.plan import Plan
from gamefeatures_mods.progress import CancelledError, Watch
from gamefeatures_mods.running_games import apply_mods

if TYPE_CHECKING:
    from gamefeatures.commands import Host

log = logging.getLogger("gamefeatures")

T = TypeVar("T")
Then = Callable[[], object]


class Installer:
    """One window's changes of mods, one at a time. It outlasts the games that the window shows."""

    game: Game

    def __init__(self, host: Host) -> None:
        self.host = host
        self.restart: list[str] = []
        """The mods that wait for a restart."""
        self.changes = 0
        """How many have been made, so that a screen can tell when it is out of date."""
        self._work: Work | None = None
        self._box: Widget | None = None
        self._candidates: dict[str, Candidate] | None = None

    def attach(self, game: Game) -> None:
        """Serve the game that the window has begun to show."""
        self.game, self._box, self._candidates = game, None, None
        game.between_ticks(game.scope, self._poll)
        game.scope.defer(self._call_off)

    @property
    def is_busy(self) -> bool:
        return self._work is not None or self._is_asking()

    def candidate_of(self, name: str) -> Candidate | None:
        """Return what holds one of the player's mods."""
        if self._candidates is None:
            self._candidates = newest(all_candidates(mod_places(self.game.engine)))
        return self._candidates.get(name)

    def ask(self, box: Widget) -> None:
        self._box = box
        self.host.show(box)

    def run(
        self, call: Callable[[Watch], T], then: Callable[[T], object], changes: bool = False
    ) -> None:
        """Call on another thread, and hand the result to `then` on this one."""
        if self._work is None:
            self._work = work = Work(then, changes=changes)
            work.start(partial(call, work.watch))
            self.ask(Working(work))

    def consult(
        self, call: Callable[[Mods], T], then: Callable[[T], object], indexes: Sequence[str] = ()
    ) -> None:
        """As `run`, for a method of `Mods`."""
        if self._work is None:
            work = Work(then, changes=False)
            try:
                mods = Mods(self.game.engine, indexes=indexes, watch=work.watch)
            except GameFeaturesError as error:
                self._refuse(error)
                return
            self._work = work
            work.start(partial(call, mods))
            self.ask(Working(work))

    def propose(
        self, plan_of: Callable[[Mods], Plan], action: str, then: Then = tuple, if_none: str = ""
    ) -> None:
        """Work a plan out, and show it with `action` on its button."""
        self.consult(plan_of, partial(self.show_plan, action=action, then=then, if_none=if_none))

    def show_plan(self, plan: Plan, action: str, then: Then = tuple, if_none: str = "") -> None:
        game, lines = self.game, lines_of(self.game, plan)
        if if_none and not (plan.changes or plan.choices):
            self.ask(Dialog(if_none, lines))
            return
        lines = lines or [game.tr("No mod comes or goes.")]
        apply, warning = partial(self.apply, plan, then), code_warning(game) * plan.code
        self.ask(Dialog(game.tr("This will change"), lines, action, apply, warning))

    def apply(self, plan: Plan, then: Then = tuple) -> None:
        names = [name for each in plan.changes if each.new for name in each.features]
        self.run(plan.apply, lambda _: self.follow(names, then), changes=True)

    def follow(self, installed: Sequence[str], then: Then = tuple) -> None:
        """Bring the game and the menus up to date. Call `then` unless that takes a restart."""
        game, before, self._candidates = self.game, self.restart, None
        self.changes += 1
        try:
            self.restart = apply_mods(game.engine)
        except GameFeaturesError as error:
            self.ask(Dialog(game.tr("The running game stays as it was"), [paragraph(str(error))]))
            return
        finally:
            self.host.refresh()
        if {*self.restart} - {*before} or {*self.restart} & {*installed}:
            self.ask(Dialog(game.tr("A restart is needed"), [paragraph(self.restart_notice())]))
            return
        if installed:
            self.host.tell(game.tr("Installed: {names}", names=titles_of(game, installed)))
        then()

    def restart_notice(self) -> str:
        text = self.game.tr(
            "Restart the game to finish the change of: {names}", names=", ".join(self.restart)
        )
        return text if self.restart else ""

    def _poll(self) -> None:
        if (work := self._work) is None or not work.is_over:
            return
        self._work = None
        if self._box and self._is_asking():
            self._box.player.hud.remove(self._box)
        try:
            if work.changes or not work.watch.cancel.is_set():
                work.then(work.outcome.result())
        except CancelledError:
            pass
        except Exception as error:  # Whatever it was, the game must go on.
            self._refuse(error)

    def _refuse(self, error: Exception) -> None:
        tr, cause = self.game.tr, str(error)
        if not isinstance(error, GameFeaturesError):
            log.error("Mods could not be changed.", exc_info=error)
            cause = repr(error)
        cause, is_absent, _ = cause.partition(ADD_AN_INDEX)
        if is_absent:
            advice = tr(
                "Add an index that you trust, and try again. "
                "Or ask for the mod's file or a pack, and drop it on this window."
            )
            lines = [paragraph(cause, "warning"), paragraph(advice)]
            show = partial(self.host.show, "indexes")
            self.ask(Dialog(tr("Not on your indexes"), lines, tr("Add an index"), show))
        else:
            self.ask(Dialog(tr("Nothing has changed"), [paragraph(cause, "warning")]))

    def _is_asking(self) -> bool:
        player = self.game.local_player
        menus = player.hud.widgets("HUD.Layer.Menu") if player else ()
        return any(each is self._box for each in menus)

    def _call_off(self) -> None:
        if self._work is not None and not self._work.changes:
            self._work.watch.cancel.set()
