"""The loop of `play`: from the menu through loading into a game, and back."""

from __future__ import annotations

import contextlib
import logging
import secrets
from collections.abc import Callable
from dataclasses import replace

import pygame

from gamefeatures import Controller, Game, GameFeaturesError, GameUrl, LoadState, Widget
from gamefeatures.commands import Launch
from gamefeatures.state import personal_options
from gamefeatures_display.additions import Additions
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


class App(Additions):
    """The program behind `play`: one window, and the menu or game that it shows. It is a Host."""

    def __init__(self, launch: Launch, screen: Screen) -> None:
        super().__init__()
        self.command, self._screen, self._engine = launch, screen, launch.engine
        self._next: Start | ToMenu | Quit | None = None
        self._successor: tuple[Launch, Game] | None = None
        self._screens: list[Widget] = []
        """Those that features have opened. Some may have closed since."""
        self._last: Start | None = None
        self._error_text = ""
        self._ticks_due = 0.0
        self._listening: object = None
        self._watcher = Watcher() if launch.options.get("watch") else None
        if game := launch.open_by_option():
            self._take(launch, game)
        else:
            self._open(launch if launch.url else self._menu({}))

    @property
    def at_title(self) -> bool:
        return self.launch.experience == MENU

    def show(self, widget: Widget) -> None:
        if player := self._player():
            self._screens = [*self._open_screens(), widget]
            player.hud.add(player.world.scope, widget, PauseMenu.slot)

    def thumbnail(self) -> Callable[[], bytes]:
        self._follow_world(self.game)
        return self._screen.thumbnail()

    def switch_to(self, game: Game) -> None:
        launch = replace(self.command, players=self.launch.players, experience=None)
        launch.options = dict(launch.options)
        try:
            launch.begin(game)
        except BaseException:
            game.close()
            raise
        if self._successor:
            self._successor[1].close()
        self._successor = launch, game

    def run(self) -> bool:
        """Play until told to stop. Return False if that was by Ctrl-C."""
        clock = pygame.time.Clock()
        try:
            while not isinstance(self._next, Quit):
                # Fewer frames leave the loading thread more of the interpreter.
                most = _MOST_FRAMES // 4 if self.game.state is LoadState.LOADING else _MOST_FRAMES
                game = self.game
                self.frame(min(_LONGEST_FRAME, clock.tick(most) / 1000))
                if self.game is not game:  # The time that it took to load is not played.
                    clock.tick()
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
        self.age_message(seconds)
        self._engine.poll()
        game = self.game
        if game.state is LoadState.FAILED:
            self._fail(game.error or GameFeaturesError("The game could not be opened."))
        elif not game.experience:
            screen.show(None, None)
            screen.draw(
                seconds, overlay=loading_screen(self.launch.url, game), message=self.message
            )
        else:
            self._play(game, seconds)

    def _play(self, game: Game, seconds: float) -> None:
        screen, rate, limit = self._screen, self._engine.tick_rate, self.command.seconds
        if not self._begun:
            self.launch.begin(game)
            self._begin(game)
        game.advance(ticks=0)
        if (
            self._watcher
            and self.launch.options.get("watch")
            and (news := self._watcher.poll(game))
        ):
            self._tell_of_reload(*news)
        self._follow_world(game)
        frozen = self._is_frozen(game)
        self._ticks_due += 0.0 if frozen else seconds * rate
        ticks, self._ticks_due = divmod(self._ticks_due, 1)
        last_tick = None if limit is None else self._first_tick + int(limit * rate + 1e-6)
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
        screen.draw(
            0.0 if frozen else seconds,
            between=self._ticks_due,
            overlay=overlay,
            message=self.message,
        )
        if last_tick is not None and (game.ended or game.ticks >= last_tick):
            self._next = Quit()
        elif game.ended or game not in self._engine.games:
            self._error_text = game.reason
            self._next = self._next or ToMenu()

    def _begin(self, game: Game) -> None:
        self._begun, self._ticks_due, self._first_tick = True, 0.0, game.ticks
        self.launch.show(game, self)
        player = self._player()
        if player and isinstance(menu := player.hud.focus, MainMenu):
            first, menu.entries = self.command, self.entries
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

    def _tell_of_reload(self, news: str, good: bool) -> None:
        (log.info if good else log.error)("%s", news)
        if (player := self._player()) is not None:
            if earlier := self._shown(Toast, Toast.slot):
                player.hud.remove(earlier)
            player.hud.add(player.world.scope, Toast(news, good))

    def _player(self) -> Controller | None:
        return self.game.local_player if self._begun else None

    def _is_frozen(self, game: Game) -> bool:
        return not game.online and bool(
            self._shown(PauseMenu, PauseMenu.slot) or self._open_screens()
        )

    def _open_screens(self) -> list[Widget]:
        player = self._player()
        menus = player.hud.widgets(PauseMenu.slot) if player else []
        return [each for each in menus if any(each is screen for screen in self._screens)]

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
        else:
            self.press(key)

    def _go_back(self, player: Controller | None) -> None:
        if player is None:
            self._next = ToMenu()
        elif isinstance(focus := player.hud.focus, PauseMenu | Prompt | Notice):
            player.hud.remove(focus)
        elif screens := self._open_screens():
            player.hud.remove(screens[-1])
        elif not isinstance(focus, MainMenu) and not player.hud.back():
            player.hud.add(player.world.scope, PauseMenu()).entries = self.entries

    def _handle_menu_event(self) -> None:
        if successor := self._successor:
            self._leave()
            self._take(*successor)
            self._begin(self.game)
            self._successor, self._next = None, self._next if isinstance(self._next, Quit) else None
        event = self._next
        if isinstance(event, Start | ToMenu):
            self._next = None
            self._last = event if isinstance(event, Start) else event.choices or self._last
            personal = personal_options(self.game)
            self._leave()
        if isinstance(event, Start):
            options = dict(self.command.options)
            self._open(replace(self.command, players=1, options=options, **vars(event)))
        elif isinstance(event, ToMenu):
            self._open(self._menu(personal))

    def _leave(self) -> None:
        try:
            self.launch.end(self.game)
        except GameFeaturesError as error:
            self.tell(str(error), good=False)
        self.game.close()

    def _menu(self, options: dict[str, str]) -> Launch:
        return Launch(self._engine, str(GameUrl(options=options)), players=1, experience=MENU)

    def _open(self, launch: Launch) -> None:
        seed = secrets.randbits(32) if launch.seed is None else launch.seed
        launch = replace(launch, seed=seed)
        self._take(launch, launch.open_url(wait=False))

    def _take(self, launch: Launch, game: Game) -> None:
        self.launch, self.game, self._begun = launch, game, False

    def _fail(self, error: GameFeaturesError) -> None:
        # With `--seconds` a script is running us, and nobody is there to read the menu.
        if self.command.seconds is not None or self.at_title:
            raise error
        self._error_text = str(error)
        self._open(self._menu({}))
