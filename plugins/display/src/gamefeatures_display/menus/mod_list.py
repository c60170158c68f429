"""A game's mods as they stand: which are on, in what order, and what is wrong with each."""

from __future__ import annotations

from dataclasses import dataclass, replace

from gamefeatures import Explanation, GameFeaturesError, Scope
from gamefeatures_display.games import owner_of
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.mod_rows import title_of
from gamefeatures_display.menus.selection import Selection


@dataclass
class ModList(Chooser):
    """The workings of the Mods screen. Switches and order go into the project file."""

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        self.read()

    def read(self) -> None:
        """Find the game's mods. The player's other mods follow, so that they can be removed."""
        self.games, found = self.front.games, self.explanation
        held = self.games.needs(owner_of(found.map), owner_of(found.experience)) if found else ()
        self.own = {each.name for each in self.games.mods(self.front.choices.game)} - {*held}
        others = {each.name for each in self.engine.features if each.is_mod}
        self.others = sorted(
            (others | {e.feature for e in found.skipped} if found else others) - self.own
        )
        self.names: list[str] = []
        self.rows: list[str] = []
        """`names` as they are shown. A switch may change the order of loading, but moves no row."""
        self.look()

    def look(self) -> None:
        """Take in what a switch or a move has changed."""
        found, game = self.explanation, self.world.game
        self._loaded = [each.name for each in found.features] if found else [*self.selection.enable]
        self.problems = {each.feature: each.reason for each in found.skipped} if found else {}
        self.on = {*self._loaded, *self.problems}
        if not self.front.at_title:  # A loaded game has its save's mods, whatever a new one would.
            self.problems = {each.feature: each.reason for each in game.skipped}
            self.on = {*game.features, *self.problems}
        self.problems = {
            e: why for e, why in self.front.skipped.items() if e in self.on
        } | self.problems
        rivals = ((each.winner, *each.losers) for each in found.clashes) if found else ()
        self.clashing = {name for names in rivals for name in names}
        # Those that are off keep their places.
        places = {name: at for at, name in enumerate(self.front.choices.order)}
        listed = self.names or sorted(self.own, key=lambda name: (places.get(name, -1), name))
        listed, loaded = [name for name in listed if name in self.own], {*self._loaded}
        in_order = (name for name in self._loaded if name in self.own)
        self.names = [next(in_order) if name in loaded else name for name in listed]
        self.rows = self.rows or self.names

    def switch(self, name: str, on: bool) -> None:
        """A mod comes with what it requires, and goes with what requires it."""
        needs, features = self.games.needs, self.engine.features
        if on:
            off = {each.name for each in self.explanation.disabled} if self.explanation else set()
            names = [name, *needs(name) & {*off, *self.selection.disable}]
        else:
            names = [name, *(each for each in self.on if name in needs(each))]
        changes = dict.fromkeys(names, on)
        wanted = replace(self.selection, switches={**self.selection.switches, **changes})
        try:
            if not all(features[each].is_mod for each in names):  # No mod can stop a game.
                wanted.explain(self.engine)
        except GameFeaturesError as error:
            # If two mods are broken, the game starts only once both are off.
            if on or self.explanation is not None:
                self.problem = str(error)
                return
        try:
            self.front.choices.switch(changes)
        except GameFeaturesError as error:
            self.front.complain(self.tr("This lasts only until you quit: {error}", error=error))
        else:
            # A mod that is named must start. One that is merely not off may be skipped.
            free = {e for e in names if on and features[e].is_mod and not self.world.game.resumed}
            kept = {each: value for each, value in wanted.switches.items() if each not in free}
            wanted = replace(wanted, switches=kept)
        self._follow(wanted, self.front.choices.explanation(wanted))

    def neighbour(self, name: str, step: int) -> str:
        """Return the mod that is loaded up to `step` places from this one, or nothing."""
        loaded = [each for each in self._loaded if each in self.own]
        if name not in loaded:
            return ""
        other = loaded[max(0, min(len(loaded) - 1, loaded.index(name) + step))]
        return "" if other == name else other

    def move(self, name: str, step: int) -> None:
        """Move a mod past its neighbours, as far as their manifests allow."""
        if not (other := self.neighbour(name, step)):
            return
        nearest = self.neighbour(name, 1 if step > 0 else -1)
        first, second = (name, nearest) if step > 0 else (nearest, name)
        choices, before = self.front.choices, self.front.choices.order
        names = [each for each in self.names if each != name]
        names.insert(names.index(other) + (step > 0), name)
        # What `order` names comes last, so it needs only the end of the list.
        start = next(at for at, each in enumerate(names) if each == name or each in before)
        try:
            choices.order = [*(each for each in before if each not in self.own), *names[start:]]
            found = self.selection.explain(self.engine)
            now = [each.name for each in found.features]
            if now.index(first) < now.index(second):
                choices.order, game = before, self.world.game
                self.problem = self.tr(
                    "{later} has to come after {earlier}. Their makers say so.",
                    earlier=title_of(game, first),
                    later=title_of(game, second),
                )
                return
        except GameFeaturesError as error:
            self.problem = str(error)
            return
        self.names, self.rows = names, []
        self._follow(self.selection, found)

    def _follow(self, selection: Selection, found: Explanation | None) -> None:
        if self.front.at_title:
            self.front.plan(found)
        else:
            self._change_game(selection)
        self.selection, self.explanation, self.problem = selection, found, ""
        if found is None:
            self.choose(selection)  # It says why.
        self.look()
