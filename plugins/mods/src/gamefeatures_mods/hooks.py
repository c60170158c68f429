"""The plugin's answers to the core's hooks."""

from gamefeatures import hookimpl
from gamefeatures.modding import ModPlaces, Source
from gamefeatures_mods.finding import find_mods


@hookimpl
def gamefeatures_find_mods(places: ModPlaces) -> list[Source]:
    return find_mods(places)
