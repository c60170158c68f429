"""What the core's layers declare: the bare names, tags and kinds of data that files may use."""

import pkgutil

import gamefeatures
from gamefeatures.kernel.features.name_resolver import Builtins
from gamefeatures.players.hud_slots import LAYERS, SLOTS
from gamefeatures.players.input import BLOCKED

_ACTIONS = ("AddAbilities", "AddComponents", "AddCues", "AddLevels", "AddWidgets", "SpawnActors")
_ACTORS = ("Actor", "Controller", "GameMode", "GameState", "Pawn", "PlayerStart", "PlayerState")


_EXTENSIONS = {
    "abilities": "gamefeatures.abilities.handle:AbilitiesExtension",
    "levels": "gamefeatures.maps.levels:LevelStreamer",
    "players": "gamefeatures.players.roster:Roster",
}
"""Those that have a part in a captured state, by their `state_name`."""


def _find(name: str) -> type | None:
    path = _EXTENSIONS.get(name)
    found = pkgutil.resolve_name(path) if path else getattr(gamefeatures, name, None)
    return found if isinstance(found, type) else None


BUILTINS = Builtins(
    names=(*_ACTIONS, *_ACTORS, "Ability", "GameSpeed", "Slot"),
    tags=(*SLOTS, *LAYERS, BLOCKED, "Cooldown"),
    kinds={
        "pawns": "PawnData",
        "ability_sets": "AbilitySet",
        "effects": "Effect",
        "actors": "ActorTemplate",
    },
    find=_find,
)
