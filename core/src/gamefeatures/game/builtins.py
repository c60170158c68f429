"""What the core itself declares: the bare names, tags and kinds of data that files may use."""

from gamefeatures.abilities.ability import Ability
from gamefeatures.abilities.effects import Effect
from gamefeatures.abilities.input import BLOCKED
from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.actions.abilities import AddAbilities
from gamefeatures.actions.actors import SpawnActors
from gamefeatures.actions.components import AddComponents
from gamefeatures.actions.cues import AddCues
from gamefeatures.actions.levels import AddLevels
from gamefeatures.actions.widgets import AddWidgets
from gamefeatures.features.vocabulary import Builtins
from gamefeatures.hud.hud import LAYERS, SLOTS
from gamefeatures.hud.widget import Slot
from gamefeatures.players.actors import (
    Controller,
    GameMode,
    GameState,
    Pawn,
    PlayerStart,
    PlayerState,
)
from gamefeatures.players.pawn_data import PawnData
from gamefeatures.world.actor import Actor
from gamefeatures.world.templates import ActorTemplate

_ACTIONS = (AddAbilities, AddComponents, AddCues, AddLevels, AddWidgets, SpawnActors)
_ACTORS = (Actor, Controller, GameMode, GameState, Pawn, PlayerStart, PlayerState)

BUILTINS = Builtins(
    names={cls.__name__: cls for cls in (*_ACTIONS, *_ACTORS, Ability, Slot)},
    tags=(*SLOTS, *LAYERS, BLOCKED, "Cooldown"),
    kinds={
        "pawns": PawnData,
        "ability_sets": AbilitySet,
        "effects": Effect,
        "actors": ActorTemplate,
    },
)
