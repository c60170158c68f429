"""Which games a player can choose, and which features, maps and modes belong to each."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from gamefeatures import Engine, Face, Feature, Game, GameFeaturesError, Listing, normal_name


@dataclass(frozen=True)
class Playable:
    """A game as its players know it, whichever of its maps is open."""

    name: str
    """What its saves and choices are kept under. Empty for what belongs to no game."""
    face: Face
    base: frozenset[str] = frozenset()
    """The features that it cannot do without."""


class Games:
    """The project's own game, the installed ones, and loose features with maps of their own."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._features, project = engine, engine.features, engine.face()
        self.none = Playable("", project)
        self._look = Face(fonts=project.fonts, colours=project.colours)
        self.own = self._of_project(project) if project.first_map else None
        shown = [each for each in engine.features if not each.hidden]
        self.all = [self._of_feature(each, each.face) for each in shown if _is_game(each.face)]
        if self.own:
            self.all = [self.own, *(each for each in self.all if each.base != self.own.base)]
        self._maps = engine.maps()
        self._titled: dict[str, list[Listing]] = {}
        # A feature comes after those that it requires, since it may be a mod of theirs.
        for feature in sorted(shown, key=lambda each: len(self.needs(each.name))):
            maps = [each.id for each in self._maps if owner_of(each.id) == feature.name]
            games = self.extended_by([feature.name])
            if feature.face.first_map:  # It wants to be played, so some menu must offer it.
                games = [e for e in games if feature.name in e.base or _offers(e, "map")]
            if maps and not games:
                face = replace(feature.face, first_map=maps[0], choose=("map", "mode"))
                self.all.append(self._of_feature(feature, face))

    def extended_by(self, names: Iterable[str]) -> list[Playable]:
        """Return the games that one of these features is a part or a mod of."""
        return [game for game in self.all if any(self._extends(name, game) for name in names)]

    def of_map(self, url: str) -> Playable | None:
        owner = owner_of(url)
        found = self.extended_by([owner]) if url.startswith("/") else []
        holders = [each for each in found if owner_of(each.face.first_map) == owner]
        return next(iter(holders or found), None)

    def of_game(self, game: Game) -> Playable:
        """Return the one that a running game belongs to: by its map, or else by its features."""
        found = [self.of_map(game.map), self.own, *self.extended_by(game.features)]
        base = self.needs(owner_of(game.map))
        return next(filter(None, found), replace(self.none, base=base))

    def mods(self, game: Playable) -> list[Feature]:
        """Return the features that a player may switch: those that need nothing of another game."""
        return [
            each
            for each in self._features
            if each.name not in game.base and self._fits(each.name, game)
            if each.is_mod or not each.hidden
            if each.is_mod or each.plays or each.replaces or each.cosmetic
        ]

    def maps(self, game: Playable) -> list[Listing]:
        if not _offers(game, "map"):
            return []
        owners = dict.fromkeys(owner_of(each.id) for each in self._offered(self._maps, game))
        for owner in owners.keys() - self._titled.keys():
            self._titled[owner] = self._engine.maps(of=owner)
        return [each for owner in owners for each in self._titled[owner] if not each.problem]

    def modes(self, game: Playable) -> list[Listing]:
        return self._offered(self._modes, game) if _offers(game, "mode") else []

    def experiences(self, game: Playable) -> list[str]:
        """Return the ids of a game's experiences, whether or not its players may choose one."""
        return [each.id for each in self._offered(self._modes, game)]

    def needs(self, *names: str) -> frozenset[str]:
        """Return those of these features that are installed, with all that they require."""
        found, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in found and name in self._features:
                found.add(name)
                waiting += self._features[name].requires
        return frozenset(found)

    @cached_property
    def _modes(self) -> list[Listing]:
        return self._engine.experiences()

    def _offered(self, listings: list[Listing], game: Playable) -> list[Listing]:
        return [
            each
            for each in sorted(listings, key=lambda each: owner_of(each.id) not in game.base)
            if not (each.problem or self._features[owner_of(each.id)].hidden)
            if self._extends(owner_of(each.id), game) or self._plays(each, game)
        ]

    def _plays(self, listing: Listing, game: Playable) -> bool:
        """An experience can switch a game's features on, though its own feature requires none."""
        if listing.id.startswith("/") or not self._fits(owner_of(listing.id), game):
            return False
        features = self._engine.explain(experience=listing.id).features
        return any(each.name in self._shown(game.base) for each in features)

    def _fits(self, name: str, game: Playable) -> bool:
        others = {name for each in self.all for name in self._shown(each.base)} - game.base
        is_others = not others.isdisjoint(self._ties(name)) and not self._touches(name, game)
        return others.isdisjoint(self.needs(name)) and not is_others

    def _extends(self, name: str, game: Playable) -> bool:
        return self._touches(name, game) and self._fits(name, game)

    def _touches(self, name: str, game: Playable) -> bool:
        return not self._ties(name).isdisjoint(self._shown(game.base))

    def _ties(self, name: str) -> set[str]:
        """A translation or a skin requires nothing, but still names what it is for."""
        features = [self._features[each] for each in self.needs(name)]
        named = ((each.name, *each.optional, *map(owner_of, each.replaces)) for each in features)
        return {name for names in named for name in names}

    def _shown(self, names: Iterable[str]) -> set[str]:
        """Hidden features, such as `input`, serve every game and so tell none from another."""
        return {each for each in names if not self._features[each].hidden}

    def _of_feature(self, feature: Feature, face: Face) -> Playable:
        face = self._look.over(replace(face, title=feature.title))
        return Playable(feature.name, face, self.needs(feature.name))

    def _of_project(self, face: Face) -> Playable:
        first, base = face.first_map.partition("?")[0], frozenset[str]()
        with contextlib.suppress(GameFeaturesError):  # New game will say what is wrong.
            found = self._engine.explain(face.first_map)
            first = found.map
            base = self.needs(owner_of(first), owner_of(found.experience))
        under = Face(title=as_words(PurePath(first).stem))
        if first.startswith("/") and owner_of(first) in self._features:
            holder = self._features[owner_of(first)]
            under, base = replace(holder.face, title=holder.title), self.needs(holder.name)
        return Playable(face.id, face.over(under), base)


def features_of_own_game(engine: Engine) -> set[str]:
    """Return the parts of the project's own game, and the features that are made for it."""
    games = Games(engine)
    if (own := games.own) is None:
        return set()
    shown = (each.name for each in engine.features if not each.hidden)
    rivals = {each.name for each in games.all if each.name not in own.base}
    return {*own.base, *(e for e in shown if e not in rivals and own in games.extended_by([e]))}


def _is_game(face: Face) -> bool:
    """A `first_map` alone may be that of a pack of maps for another game."""
    return bool(face.first_map) and (bool(face.title) or face.choose is not None)


def _offers(game: Playable, choice: str) -> bool:
    return choice in (game.face.choose or ())


def owner_of(listed: str) -> str:
    """Return the name of the feature that holds a map or an experience."""
    return normal_name(listed.removeprefix("/").partition("/")[0])


def title_of(listing: Listing) -> str:
    return listing.title or as_words(listing.id.rpartition("/")[2])


def as_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
