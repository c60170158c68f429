"""The loop of `play`: from the menu through loading into a game, and back."""

from __future__ import annotations

import contextlib
import logging
import secrets
from dataclasses import replace

import pygame

from gamefeatures import Controller, Game, GameFeaturesError, LoadState, Widget
from gamefeatures.commands import Launch
from gamefeatures_display.hot_reload import Watcher
from gamefeatures_display.menus.chooser import MENU
from gamefeatures_display.menus.events import Quit, Start, ToMenu
from gamefeatures_display.menus.loading import loading_screen
from gamefeatures_display.menus.main import MainMenu
from gamefeatures_display.menus.notices import Notice, Toast
from gamefeatures_display.menus.overlay import Overlay
from gamefeatures_display.menus.pause import PauseMenu
from gamefeatures_display.menus.prompt import Prompt
from gamefeatures_display.screen import Screen

log = logging.getLogger("gamefeatures.display")

_MOST_FRAMES = 120
_LONGEST_FRAME = 0.25
"""After a longer stall the game goes on from where it was, instead of racing to catch up."""


class App:
    """The program behind `play`: one window, and the menu or game that it shows."""

    def __init__(self, launch: Launch, screen: Screen) -> None:
        self._first, self._screen, self._engine = launch, screen, launch.engine
        self._next: Start | ToMenu | Quit | None = None
        self._last: Start | None = None
        self._error_text = ""
        self._ticks_due = 0.0
        self._listening: object = None
        self._watcher = Watcher() if launch.options.get("watch") else None
        self._open(launch if launch.url or launch.options.get("replay") else self._menu())

    def run(self) -> bool:
        """Play until told to stop. Return False if that was by Ctrl-C."""
        clock = pygame.time.Clock()
        try:
            while not isinstance(self._next, Quit):
                # Fewer frames leave the loading thread more of the interpreter.
                most = _MOST_FRAMES // 4 if self.game.state is LoadState.LOADING else _MOST_FRAMES
                self.frame(min(_LONGEST_FRAME, clock.tick(most) / 1000))
        except KeyboardInterrupt:
            return False
        finally:
            self.stop_watching()
        return True

    def stop_watching(self) -> None:
        if self._watcher is not None:
            self._watcher.close()
        self._watcher = None

    def frame(self, seconds: float) -> None:
        screen = self._screen
        for key in screen.pump():
            self._press(key)
        self._handle_menu_event()
        self._engine.poll()
        game = self.game
        if game.state is LoadState.FAILED:
            self._fail(game.error or GameFeaturesError("The game could not be opened."))
        elif not game.experience:
            screen.show(None, None)
            screen.draw(seconds, overlay=loading_screen(self._launch.url, game))
        else:
            self._play(game, seconds)

    def _play(self, game: Game, seconds: float) -> None:
        screen, rate, limit = self._screen, self._engine.tick_rate, self._first.seconds
        if not self._begun:
            self._begin(game)
        game.advance(ticks=0)
        if (
            self._watcher
            and self._launch.options.get("watch")
            and (news := self._watcher.poll(game))
        ):
            self._tell(*news)
        self._follow_world(game)
        frozen = self._is_frozen(game)
        self._ticks_due += 0.0 if frozen else seconds * rate
        ticks, self._ticks_due = divmod(self._ticks_due, 1)
        last_tick = None if limit is None else int(limit * rate + 1e-6)
        for _ in range(
            int(ticks) if last_tick is None else min(int(ticks), last_tick - game.ticks)
        ):
            screen.before_tick()
            game.advance(ticks=1)
            if game not in self._engine.games:
                break
            self._follow_world(game)
        busy = game.state is LoadState.LOADING and not frozen
        overlay = loading_screen("", game) if busy else None
        screen.draw(0.0 if frozen else seconds, between=self._ticks_due, overlay=overlay)
        if last_tick is not None and (game.ended or game.ticks >= last_tick):
            self._next = Quit()
        elif game.ended or game not in self._engine.games:
            self._error_text = game.reason
            self._next = self._next or ToMenu()

    def _begin(self, game: Game) -> None:
        self._begun, self._ticks_due = True, 0.0
        self._launch.begin(game)
        player = self._player()
        if player and isinstance(menu := player.hud.focus, MainMenu):
            first = self._first
            with contextlib.suppress(GameFeaturesError):  # They may be why we are here.
                menu.offer(self._last or Start("", first.experience, first.enable, first.disable))
        if player and self._error_text:
            player.hud.add(game.world.scope, Notice(self._error_text))
        self._error_text = ""

    def _follow_world(self, game: Game) -> None:
        """Follow the game's world and player, both of which travel may replace."""
        self._screen.show(game, self._player())
        if (world := game.world) is not self._listening:
            self._listening = world
            for kind in (Start, ToMenu, Quit):
                world.on(world.scope, kind, lambda event: setattr(self, "_next", event))

    def _tell(self, news: str, good: bool) -> None:
        (log.info if good else log.error)("%s", news)
        if (player := self._player()) is not None:
            if earlier := self._shown(Toast, Toast.slot):
                player.hud.remove(earlier)
            player.hud.add(player.world.scope, Toast(news, good))

    def _player(self) -> Controller | None:
        return self.game.local_player if self._begun else None

    def _is_frozen(self, game: Game) -> bool:
        return not game.online and self._shown(PauseMenu, PauseMenu.slot) is not None

    def _shown(self, cls: type[Widget], slot: str) -> Widget | None:
        player = self._player()
        widgets = player.hud.widgets(slot) if player else []
        return next((each for each in widgets if isinstance(each, cls)), None)

    def _press(self, key: str) -> None:
        player = self._player()
        if key == "quit":
            self._next = Quit()
        elif key in ("escape", "pad_start") or (key == "pad_b" and player and player.hud.focus):
            self._go_back(player)
        elif key == "f3" and player is not None:
            if overlay := self._shown(Overlay, Overlay.slot):
                player.hud.remove(overlay)
            else:
                player.hud.add(player.world.scope, Overlay())

    def _go_back(self, player: Controller | None) -> None:
        if player is None:
            self._next = ToMenu()
        elif isinstance(focus := player.hud.focus, PauseMenu | Prompt | Notice):
            player.hud.remove(focus)
        elif not isinstance(focus, MainMenu):
            player.hud.add(player.world.scope, PauseMenu())

    def _handle_menu_event(self) -> None:
        event = self._next
        if isinstance(event, Start | ToMenu):
            self._next = None
            self._last = event if isinstance(event, Start) else event.choices or self._last
            self.game.close()
        if isinstance(event, Start):
            options = {**self._first.options, "replay": None}
            self._open(replace(self._first, players=1, options=options, **vars(event)))
        elif isinstance(event, ToMenu):
            self._open(self._menu())

    def _menu(self) -> Launch:
        return Launch(self._engine, players=1, experience=MENU)

    def _open(self, launch: Launch) -> None:
        seed = secrets.randbits(32) if launch.seed is None else launch.seed
        self._launch, self._begun = replace(launch, seed=seed), False
        self.game = self._launch.open(wait=False)

    def _fail(self, error: GameFeaturesError) -> None:
        # With `--seconds` a script is running us, and nobody is there to read the menu.
        if self._first.seconds is not None or self._launch.experience == MENU:
            raise error
        self._error_text = str(error)
        self._open(self._menu())
