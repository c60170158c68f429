"""What the core's layers declare: the bare names, tags and kinds of data that files may use."""

import gamefeatures
from gamefeatures.kernel.features.name_resolver import Builtins
from gamefeatures.players.hud_slots import LAYERS, SLOTS
from gamefeatures.players.input import BLOCKED
from gamefeatures.players.roster import Roster

_ACTIONS = ("AddAbilities", "AddComponents", "AddCues", "AddLevels", "AddWidgets", "SpawnActors")
_ACTORS = ("Actor", "Controller", "GameMode", "GameState", "Pawn", "PlayerStart", "PlayerState")


def _find(name: str) -> type | None:
    if name == "abilities":
        from gamefeatures.abilities.handle import AbilitiesExtension

        return AbilitiesExtension
    found = Roster if name == Roster.state_name else getattr(gamefeatures, name, None)
    return found if isinstance(found, type) else None


BUILTINS = Builtins(
    names=(*_ACTIONS, *_ACTORS, "Ability", "Slot"),
    tags=(*SLOTS, *LAYERS, BLOCKED, "Cooldown"),
    kinds={
        "pawns": "PawnData",
        "ability_sets": "AbilitySet",
        "effects": "Effect",
        "actors": "ActorTemplate",
    },
    find=_find,
)
