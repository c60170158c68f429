"""The loop of `play`: from the menu through loading into a game, and back."""

from __future__ import annotations

import contextlib
import logging
import secrets
from dataclasses import replace
from functools import partial

import pygame

from gamefeatures import (
    Column,
    Controller,
    Element,
    Game,
    GameFeaturesError,
    GameUrl,
    LoadState,
    MissingFeaturesError,
    Text,
    Widget,
    translatable,
)
from gamefeatures.commands import Launch
from gamefeatures.state import personal_options
from gamefeatures_display.front import Front
from gamefeatures_display.hot_reload import Watcher
from gamefeatures_display.menus.entries import add_menus
from gamefeatures_display.menus.events import MENU, Quit, Start, ToMenu
from gamefeatures_display.menus.keys import KeyPrompt
from gamefeatures_display.menus.loading import loading_screen
from gamefeatures_display.menus.notices import Lacking, Notice
from gamefeatures_display.menus.overlay import Overlay
from gamefeatures_display.screen import Screen
from gamefeatures_input import Keys

log = logging.getLogger("gamefeatures.display")

_MOST_FRAMES = 120
_LONGEST_FRAME = 0.25
"""After a longer stall the game goes on from where it was, instead of racing to catch up."""


class App(Front):
    """The program behind `play`: one window, and the menu or game that it shows. It is a Host."""

    def __init__(self, launch: Launch, screen: Screen) -> None:
        super().__init__(launch, screen)
        self._successor: tuple[Launch, Game] | None = None
        self._error_text = ""
        self._join_failed = self._said_not_saved = False
        self._refused: tuple[MissingFeaturesError, Start] | None = None
        """A join that failed for want of features, and how to try it again."""
        self.reload_error: Element = ""
        """Why the last reload failed. It stays until the next, and is drawn over the menus too."""
        self._ticks_due = 0.0
        self._by_command = True
        """Whether the game that opens is the command line's, and so no choice of a menu."""
        self._watcher = Watcher() if launch.options.get("watch") else None
        screen.use_host(self)
        if game := launch.open_by_option():
            self._take(launch, game)
        else:
            self._open(launch if launch.url else self._menu({}))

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
            while not isinstance(self.next, Quit):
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
        screen = self.screen
        prompt = self.player and self.player.hud.focus
        for key in screen.pump(raw=isinstance(prompt, KeyPrompt)):
            self._press(key)
        self._handle_menu_event()
        self.age_message(seconds)
        self.engine.poll()
        game = self.game
        if game.state is LoadState.FAILED:
            self._fail(game.error or GameFeaturesError("The game could not be opened."))
        elif not game.experience:
            screen.show(None, None)
            loading = loading_screen(game, self.for_authors)
            screen.draw(seconds, overlay=loading, message=self.message)
        else:
            self._play(game, seconds)

    def _play(self, game: Game, seconds: float) -> None:
        screen, rate, limit = self.screen, self.engine.tick_rate, self.command.seconds
        if not self.begun:
            self.launch.begin(game)
            self._begin(game)
        while self.player and screen.dropped:
            self.drop(screen.dropped.pop(0))
        game.advance(ticks=0)
        face = self.choices.game.face
        if self._watcher and (news := self._watcher.poll(game, self.features, face)):
            self._after_reload(*news)
        screen.show(game, self.player)
        self.dress()
        if self.at_title and self.player and not self.player.hud.focus:
            self.show_first_screen()
        frozen = self._is_frozen(game)
        self._ticks_due += 0.0 if frozen else seconds * rate * game.speed
        ticks, self._ticks_due = divmod(self._ticks_due, 1)
        last_tick = None if limit is None else self._first_tick + int(limit * rate + 1e-6)
        for _ in range(
            int(ticks) if last_tick is None else min(int(ticks), last_tick - game.ticks)
        ):
            screen.before_tick()
            game.advance(ticks=1)
            if game not in self.engine.games:
                break
            screen.show(game, self.player)
        busy = game.state is LoadState.LOADING and not (frozen or self.at_title)
        overlay = loading_screen(game, self.for_authors) if busy else None
        screen.draw(
            0.0 if frozen else seconds,
            between=self._ticks_due,
            overlay=overlay,
            message=self.message or self.reload_error,
        )
        if last_tick is not None and (game.ended or game.ticks >= last_tick):
            self.next = Quit()
        elif game.ended or game not in self.engine.games:
            self._note_end(game.reason)
            self.next = self.next or ToMenu()

    def _begin(self, game: Game) -> None:
        self.begun, self._ticks_due, self._first_tick = True, 0.0, game.ticks
        if not self.at_title and (game.following or not self.game_name or self._by_command):
            self._wear(self.games.of_game(game))
        self._by_command = False
        if self.at_title:
            self.plan()
        add_menus(self)
        self.launch.show(game, self)
        if self.at_title:
            self.show_first_screen()
        player = self.player
        if (offer := self._offer()) is not None:
            self.show(offer)
        elif player and self._join_failed and self.makers("multiplayer"):
            self.show("multiplayer")  # It is where the address or the password is put right.
            title = translatable("You could not join")
            player.hud.add(game.world.scope, Notice(self._error_text, title))
        elif player and self._error_text:
            player.hud.add(game.world.scope, Notice(self._error_text))
        self._error_text, self._refused, self._join_failed = "", None, False
        if game.online and not game.following:
            self.tell(game.tr("You are the host. Others can join now."))
        self.tell_of_skipped()

    def _offer(self) -> Lacking | None:
        if self._refused is None:
            return None
        error, start = self._refused
        ways = self.parts("missing", error.features, partial(setattr, self, "next", start))
        return Lacking(error.features, [*ways.values()]) if ways else None

    def _after_reload(self, news: str, good: bool) -> None:
        try:
            self.read_games_again()
        except GameFeaturesError as error:
            news, good = str(error), False
        (log.info if good else log.error)("%s", news)
        self.reload_error = "" if good else Column(Text(news, "warning"), style="panel solid")
        if good:
            self.tell(news)

    def _is_frozen(self, game: Game) -> bool:
        return not (game.online or self.at_title) and bool(self.open_screens())

    def _shown(self, cls: type[Widget], slot: str) -> Widget | None:
        player = self.player
        widgets = player.hud.widgets(slot) if player else []
        return next((each for each in widgets if isinstance(each, cls)), None)

    def _press(self, key: str) -> None:
        player = self.player
        if key == "quit":
            self.next = Quit()
        elif player and isinstance(prompt := player.hud.focus, KeyPrompt):
            prompt.hear(key)
        elif key == "f11":
            self.remember("fullscreen", self.screen.fullscreen)
        elif key in ("escape", "pad_start") or (key == "pad_b" and player and player.hud.focus):
            self._go_back(player)
        elif key == "f3" and player is not None:
            if overlay := self._shown(Overlay, Overlay.slot):
                player.hud.remove(overlay)
            else:
                player.hud.add(player.world.scope, Overlay())
        elif not self.press(key) and key == "f5" and player and not self.at_title:
            self._say_not_saved(player.get(Keys))

    def _say_not_saved(self, keys: Keys | None) -> None:
        """In silence the player would believe that it was. Once is enough."""
        if not (self._said_not_saved or (keys and keys.is_bound("f5"))):
            self._said_not_saved = True
            self.complain(self.game.tr("This game has no quick save."))

    def _go_back(self, player: Controller | None) -> None:
        if player is None:
            self.next = ToMenu()
        elif not player.hud.back() and not (self.at_title or self.open_screens()):
            self.show_first_screen()

    def _handle_menu_event(self) -> None:
        if successor := self._successor:
            self._leave()
            self._take(*successor)
            self._begin(self.game)
            self._successor, self.next = None, self.next if isinstance(self.next, Quit) else None
        event = self.next
        if isinstance(event, Start | ToMenu):
            self.next = None
            personal = personal_options(self.game)
            self._leave()
        if isinstance(event, Start):
            options = dict(self.command.options)
            self._open(replace(self.command, players=1, options=options, **vars(event)))
        elif isinstance(event, ToMenu):
            self._wear(event.game or self.games.own or self.choices.game)
            self._open(self._menu(personal))

    def _leave(self) -> None:
        try:
            self.launch.end(self.game)
        except GameFeaturesError as error:
            self.tell(str(error), good=False)
        self.game.close()

    def _menu(self, options: dict[str, str]) -> Launch:
        return Launch(self.engine, str(GameUrl(options=options)), players=1, experience=MENU)

    def _open(self, launch: Launch) -> None:
        seed = secrets.randbits(32) if launch.seed is None else launch.seed
        launch = replace(launch, seed=seed)
        self._take(launch, launch.open_url(wait=False))

    def _take(self, launch: Launch, game: Game) -> None:
        self.launch, self.game, self.begun = launch, game, False
        self.reload_error = ""

    def _fail(self, error: GameFeaturesError) -> None:
        # With `--seconds` a script is running us, and nobody is there to read the menu.
        if self.command.seconds is not None or self.at_title:
            raise error
        self._note_end(str(error))
        with contextlib.suppress(GameFeaturesError):  # The URL itself may be what is wrong.
            self._join_failed = bool(GameUrl.parse(self.launch.url).host)
        self._open(self._menu({}))

    def _note_end(self, reason: str) -> None:
        """A server may refuse the join, or switch on a mod later that this machine lacks."""
        self._error_text, error, tried = reason, self.game.error, self.launch
        if reason and isinstance(error, MissingFeaturesError):
            self._refused = error, Start(tried.url, tried.experience, tried.enable, tried.disable)
