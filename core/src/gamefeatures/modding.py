"""For a plugin that finds a player's mods: what its hook `gamefeatures_find_mods` works with."""

import contextlib
from collections.abc import Iterator, Sequence

from gamefeatures.game.engine import Engine, core_of
from gamefeatures.game.game import Game
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.discovery.cosmetic import is_code
from gamefeatures.kernel.discovery.feature import source_of
from gamefeatures.kernel.discovery.resolver import check_together
from gamefeatures.kernel.discovery.sources import Mod, ModPlaces, Source
from gamefeatures.memory.parking import Parking
from gamefeatures.packages.loose import folder_sources, wheel_sources

__all__ = [
    "Mod",
    "ModPlaces",
    "Source",
    "folder_sources",
    "indispensable_features",
    "is_code",
    "mod_places",
    "mod_problem",
    "parking_state",
    "source_of",
    "wheel_sources",
]


def mod_places(engine: Engine) -> ModPlaces:
    """Return where an engine's mods are looked for, or raise if it has no project file."""
    return core_of(engine).project.mod_places()


def indispensable_features(game: Game) -> set[str]:
    """Return the names of the features that a running game cannot do without.

    They hold its map, experience and pawn data, or belong to the game that it follows. This reads
    no file, so it works after a mod's files have been removed.
    """
    plan = game._plan
    ids = game.map, game.experience, (plan and plan.pawn) or ""
    followed = plan.choices.setup.features if plan and plan.choices.setup else ()
    theirs = (each.name for each in followed if each.side != "client")
    return {*(each.lstrip("/").partition("/")[0] for each in ids), *theirs}


@contextlib.contextmanager
def parking_state(game: Game, names: Sequence[str]) -> Iterator[None]:
    """Park the state of features that the block takes out, as for a save that loads without them.

    Each gets it back, with its renames and migrations, when it next comes in.
    """
    parking = game.world.kernel.extension(Parking)
    before = parking.pieces
    parking.park_features(names)
    try:
        yield
    except BaseException:
        parking.pieces = before
        raise


def mod_problem(engine: Engine, name: str) -> str:
    """Return why a mod cannot start in any game, as far as manifests tell. Empty if it can."""
    features = core_of(engine).features
    try:
        if name not in features.catalog.refused:
            check_together(features.loader.needed([features[name]]))
    except GameFeaturesError as error:
        return str(error)
    return features.catalog.refused.get(name, "")
