"""For a plugin that finds a player's mods: what its hook `gamefeatures_find_mods` works with."""

from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.discovery.cosmetic import is_code
from gamefeatures.kernel.discovery.feature import source_of
from gamefeatures.kernel.discovery.resolver import check_together
from gamefeatures.kernel.discovery.sources import Mod, ModPlaces, Source
from gamefeatures.packages.loose import folder_sources, wheel_sources

__all__ = [
    "Mod",
    "ModPlaces",
    "Source",
    "folder_sources",
    "is_code",
    "mod_places",
    "mod_problem",
    "source_of",
    "wheel_sources",
]


def mod_places(engine: Engine) -> ModPlaces:
    """Return where an engine's mods are looked for, or raise if it has no project."""
    return core_of(engine).project.mod_places()


def mod_problem(engine: Engine, name: str) -> str:
    """Return why a mod can start in no game, as far as manifests tell; or nothing."""
    features = core_of(engine).features
    try:
        if name not in features.catalog.refused:
            check_together(features.loader.needed([features[name]]))
    except GameFeaturesError as error:
        return str(error)
    return features.catalog.refused.get(name, "")
