"""What a player has chosen for one game: map, mode, settings, mods, addresses and keys."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace

from gamefeatures import Engine, Explanation, GameFeaturesError, GameUrl, data_folder
from gamefeatures.commands import Launch
from gamefeatures_display.games import Games, Playable, owner_of
from gamefeatures_display.menus.selection import Selection, is_password
from gamefeatures_display.preferences import Preferences
from gamefeatures_input import OwnKeys


class Choices:
    """One game's file of choices, with the command line's over them."""

    def __init__(
        self, games: Games, game: Playable, command: Launch, complain: Callable[[str], object]
    ) -> None:
        self.game = game
        self.file = Preferences(data_folder() / "games" / game.name / "choices.toml", complain)
        self._games, self._command = games, command
        self._engine: Engine = command.engine
        self._switched: dict[str, bool] = {}
        """What the player has switched in this run, which wins over the command line."""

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
        self._switched |= switches
        self.file.update(mods=self._stored_mods() | dict(switches))

    def _with_mods(self, selection: Selection) -> Selection:
        """None is off that the map or the mode needs."""
        given = dict.fromkeys(enabled_by(self._command), True)
        given |= dict.fromkeys(self._command.disable, False)
        mods = {each.name for each in self._games.mods(self.game)}
        stored = {name: on for name, on in self._stored_mods().items() if name in mods}
        needed = self._games.needs(owner_of(selection.map), owner_of(selection.experience or ""))
        switches = (stored | given | self._switched).items()
        return replace(selection, switches={k: on for k, on in switches if on or k not in needed})

    def _stored_mods(self) -> dict[str, bool]:
        return self.file.get("mods", {}, dict[str, bool])


def enabled_by(command: Launch, complain: Callable[[str], object] = str) -> list[str]:
    """Return the names of what `--enable` gives, less what is broken."""
    names = []
    for url in command.enable:
        try:
            names.append(command.engine.features.register(url))
        except GameFeaturesError as error:
            complain(str(error))
    return names
