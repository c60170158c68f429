"""What a player has chosen for one game: map, mode, settings, mods, addresses and keys."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace

from gamefeatures import Engine, Explanation, GameFeaturesError, GameUrl, normal_name
from gamefeatures.commands import Launch
from gamefeatures.files import data_folder
from gamefeatures.modding import mod_places
from gamefeatures.project import ProjectEditor, edit_project
from gamefeatures_display.games import Games, Playable, owner_of
from gamefeatures_display.menus.selection import Selection, is_password
from gamefeatures_display.preferences import Preferences
from gamefeatures_input import OwnKeys


class Choices:
    """One game's file of choices and the project's mods, with the command line's over them."""

    def __init__(
        self, games: Games, game: Playable, command: Launch, complain: Callable[[str], object]
    ) -> None:
        self.game = game
        self.file = Preferences(data_folder() / "games" / game.name / "choices.toml", complain)
        self._games, self._command = games, command
        self._engine: Engine = command.engine
        self._switched: dict[str, bool | None] = {}
        """What the player has switched, over the command line. None leaves it to the project."""

    def follow(self, games: Games) -> None:
        """Take the game as it is now, after its files were edited."""
        self._games = games
        self.game = next((each for each in games.all if each.name == self.game.name), self.game)

    @property
    def keys(self) -> OwnKeys:
        return OwnKeys(self.file.get("keys", {}, dict[str, tuple[str, ...]]))

    def new_game(self, picked: str = "", mode: str = "") -> Selection:
        """Return a new game on this map and mode, or else as last chosen, less what has gone."""
        first, _, start = self.game.face.first_map.partition("#")
        first, _, options = first.partition("?")
        if not picked:
            picked, mode = self.file.get("map", ""), self.file.get("mode", "")
        if picked not in (each.id for each in self._games.maps(self.game)):
            picked = first
        if mode and mode not in (each.id for each in self._games.modes(self.game)):
            mode = ""
        selection = Selection(
            picked,
            mode or self._command.experience,
            options=GameUrl.parse(f"?{options}").options,
            start=start if picked == first else "",
        )
        return self._with_mods(selection)

    def settings(self) -> dict[str, str]:
        """Return the settings of the last new game, as far as they are still offered."""
        features = self._engine.features
        offered = {f"{each.name}.{key}".casefold() for each in features for key in each.offers}
        settings: dict[str, str] = self.file.get("settings", {}, dict[str, str])
        return {key: text for key, text in settings.items() if key in offered}

    def explanation(self, selection: Selection) -> Explanation | None:
        with contextlib.suppress(GameFeaturesError):
            return selection.explain(self._engine)
        return None

    def remember(self, selection: Selection, settings: Mapping[str, str]) -> None:
        options = {key: text for key, text in settings.items() if not is_password(key)}
        self.file.update(map=selection.map, mode=selection.experience or "", settings=options)

    def switch(self, switches: Mapping[str, bool]) -> None:
        """Write switches where `gamefeatures enable` does, so that `run` and packs have them too.

        If that raises, they hold for this run.
        """
        self._switched |= switches
        features = self._engine.features
        by_path = {
            name
            for url, name in _registered(self._command, str).items()
            if normal_name(url) != name  # The next run may not know it.
        }
        lasting = {name: on for name, on in switches.items() if name not in by_path}
        if not lasting:
            return
        # A mod is on unless disabled. Under "*", a feature would get into every other game too.
        coming = [name for name, on in lasting.items() if on and not features[name].is_mod]
        experiences = self._experiences() if coming else []
        with edit_project(mod_places(self._engine).project_file) as editor:
            for name, on in lasting.items():
                editor.switch("*", name, on=on, listed=not on)
                for each in experiences if name in coming else ():
                    editor.switch(each, name, on=True)
        self._switched |= dict.fromkeys(lasting, None)

    @property
    def order(self) -> list[str]:
        """The project's `order`: the features that come last."""
        with contextlib.suppress(GameFeaturesError):  # The screen says what is wrong.
            editor = ProjectEditor(mod_places(self._engine).project_file)
            return [normal_name(each) for each in editor.project().order]
        return []

    @order.setter
    def order(self, names: list[str]) -> None:
        with edit_project(mod_places(self._engine).project_file) as editor:
            editor.put({("order",): names or None})

    def _experiences(self) -> list[str]:
        usual = self.explanation(replace(self.new_game(), switches={}))
        listed = self._games.experiences(self.game)
        return [*listed, usual.experience] if usual and usual.experience not in listed else listed

    def _with_mods(self, selection: Selection) -> Selection:
        """None is off that the map or the mode needs."""
        given: dict[str, bool | None] = dict.fromkeys(enabled_by(self._command), True)
        given |= dict.fromkeys(self._command.disable, False)
        needed = self._games.needs(owner_of(selection.map), owner_of(selection.experience or ""))
        switches = {k: on for k, on in (given | self._switched).items() if on is not None}
        switches = {k: on for k, on in switches.items() if on or k not in needed}
        return replace(selection, switches=switches)


def enabled_by(command: Launch, complain: Callable[[str], object] = str) -> list[str]:
    """Return the names of what `--enable` gives, less what is broken."""
    return [*_registered(command, complain).values()]


def _registered(command: Launch, complain: Callable[[str], object]) -> dict[str, str]:
    names = {}
    for url in command.enable:
        try:
            names[url] = command.engine.features.register(url)
        except GameFeaturesError as error:
            complain(str(error))
    return names
