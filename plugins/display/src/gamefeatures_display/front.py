"""What the player meets around a game: its face, its menus, and their own options."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, TypeVar

from msgspec import Meta

from gamefeatures import Controller, Explanation, Game, GameFeaturesError, Widget
from gamefeatures.commands import Launch
from gamefeatures.files import data_folder
from gamefeatures_display.additions import Additions
from gamefeatures_display.choices import Choices, enabled_by
from gamefeatures_display.games import Games, Playable
from gamefeatures_display.menus.entries import icon_of
from gamefeatures_display.menus.events import MENU, Quit, Start, ToMenu
from gamefeatures_display.menus.multiplayer import MultiplayerPage
from gamefeatures_display.menus.notices import SkippedMods
from gamefeatures_display.preferences import Preferences
from gamefeatures_display.screen import Screen

T = TypeVar("T")

LAYER = "HUD.Layer.Menu"


class Front(Additions):
    """The part of a Host that the menus work with. The loop that fills in the rest is App."""

    game: Game
    launch: Launch

    def __init__(self, command: Launch, screen: Screen) -> None:
        super().__init__()
        self.command, self.screen, self.engine = command, screen, command.engine
        self.next: Start | ToMenu | Quit | None = None
        """What the loop is asked to do after this frame."""
        self.for_authors = bool(command.options.get("watch"))
        self.options = Preferences(data_folder() / "options.toml", self.complain)
        self.begun = False
        self.skipped: dict[str, str] = {}
        """Why games of this run went without a mod. Only starting one shows some reasons."""
        self._opened: list[Widget] = []
        """The screens that have been shown. Some may have closed since."""
        self._planned: list[str] = []
        self._choices: dict[str, Choices] = {}
        self._dressed_for: object = None
        # With a URL, opening the game will tell what is broken.
        enabled = enabled_by(command) if command.url else enabled_by(command, self.complain)
        self.games = Games(self.engine)
        meant = self.games.extended_by(enabled)
        by_command = self.games.of_map(command.url.partition("?")[0]) or self.games.own
        self._wear(by_command or (meant[0] if len(meant) == 1 else self.games.none))
        screen.volume = self.options.get("volume", 100, Annotated[int, Meta(ge=0, le=100)]) / 100
        screen.fullscreen = self.recall("fullscreen", False) and command.seconds is None

    @property
    def at_title(self) -> bool:
        return self.launch.experience == MENU

    @property
    def game_name(self) -> str:
        return self.choices.game.name

    @property
    def features(self) -> list[str]:
        return self._planned if self.at_title else self.game.features

    @property
    def hosting(self) -> dict[str, str]:
        pages = (each for each in self.open_screens()[:-1] if isinstance(each, MultiplayerPage))
        return next((each.hosting for each in pages), {})

    @property
    def player(self) -> Controller | None:
        return self.game.local_player if self.begun else None

    def recall(self, option: str, default: T) -> T:
        return self.options.get(option, default)

    def remember(self, option: str, value: bool | float | str) -> None:
        self.options.update(**{option: value})

    def thumbnail(self) -> Callable[[], bytes]:
        self.screen.show(self.game, self.player)
        return self.screen.thumbnail()

    def show(self, screen: str | Widget) -> None:
        if isinstance(screen, str):
            if not (makers := self.makers(screen)):
                raise GameFeaturesError(f'There is no screen named "{screen}".')
            screen = makers[-1]()
        if player := self.player:
            self._opened = [*self.open_screens(), screen]
            player.hud.add(player.world.scope, screen, LAYER)

    def open_screens(self) -> list[Widget]:
        menus = self.player.hud.widgets(LAYER) if self.player else []
        return [each for each in menus if any(each is screen for screen in self._opened)]

    def show_first_screen(self) -> None:
        """Open the title or the pause menu. If a feature's own fails, the one before it serves."""
        name = "pause" if not self.at_title else "title" if self.game_name else "games"
        for make in reversed(self.makers(name)):
            try:
                widget = make()
            except Exception as error:  # The player must always have a way to leave.
                self.complain(f'The screen "{name}" cannot be shown: {error!r}')
                continue
            widget.closable = not self.at_title or (name == "title" and self.has_other_games)
            self.show(widget)
            if self.player is None or (self.player.hud.view(LAYER) and self.open_screens()):
                return

    @property
    def has_other_games(self) -> bool:
        return self.games.own is None

    def rebind(self, keys: dict[str, tuple[str, ...]]) -> None:
        self.choices.file.update(keys=keys)
        self.screen.use_keys(self.choices.keys)

    def plan(self, found: Explanation | None = None) -> None:
        """At a title, take on the fonts and translations that are chosen, but no part of a game."""
        selection = self.choices.new_game()
        found = found or self.choices.explanation(selection)
        self._planned = [each.name for each in found.features] if found else []
        features, off = self.engine.features, selection.disable
        on = [e for e in self._planned if features[e].cosmetic and not features[e].requires]
        off = tuple(name for name in off if name in features and features[name].cosmetic)
        if dict.fromkeys(on, True) | dict.fromkeys(off, False) != self.game.switches:
            self.game.set_experience(enable=on, disable=off, wait=False)
        self._dressed_for = None

    def dress(self) -> None:
        """Give the window the game's face, with the fonts of the features that are on."""
        if self._dressed_for is not (setup := self.game.setup):
            self._dressed_for, face = setup, self.choices.game.face
            fonts = [f for name in self.features for f in self.engine.features[name].face.fonts]
            fonts = [*dict.fromkeys([*face.fonts, *fonts])]
            self.screen.wear(replace(face, fonts=(*fonts,), title=self.game.tr(face.title)))

    def refresh(self) -> None:
        known, self.skipped = self.skipped, {e.feature: e.reason for e in self.game.skipped}
        self.read_games_again()
        if self.at_title:
            self.plan()
        elif news := {name: why for name, why in self.skipped.items() if known.get(name) != why}:
            self.show(SkippedMods(self, news))

    def tell_of_skipped(self) -> None:
        """A box tells once in a run. Where it would hold up a script, a message does."""
        reasons = {each.feature: each.reason for each in self.game.skipped}
        if self.at_title or not reasons:
            return
        if self.command.seconds is None and not reasons.items() <= self.skipped.items():
            self.show(SkippedMods(self, reasons))
        else:
            self.complain(self.game.tr("Skipped mods: {names}", names=", ".join(reasons)))
        self.skipped |= reasons

    def read_games_again(self) -> None:
        """Follow the edits of a game's face, maps and mods."""
        self.games, name = Games(self.engine), self.game_name
        for each in self._choices.values():
            each.follow(self.games)
        self._wear(self._choices[name].game)

    def _wear(self, game: Playable) -> None:
        if game.name not in self._choices or not game.name:
            self._choices[game.name] = Choices(self.games, game, self.command, self.complain)
        self.choices, self._dressed_for = self._choices[game.name], None
        self.icon = icon_of(game.face, 96)
        self.screen.wear(game.face)
        self.screen.use_keys(self.choices.keys)
