"""Build a game out of separately installed features.

The names exported here are the public interface. The modules behind them are private.
"""

from gamefeatures.abilities.ability import Ability, AbilityRefused, Cost, Relationship
from gamefeatures.abilities.active_effects import ActiveEffect
from gamefeatures.abilities.amounts import AttributeName, ByLevel, Cause, FromAttribute, FromCaller
from gamefeatures.abilities.attributes import Attribute, AttributeChanged
from gamefeatures.abilities.effects import Effect, Modifier
from gamefeatures.abilities.input import PlayerInput
from gamefeatures.abilities.outcomes import Outcome, Refusal
from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.abilities.system import Abilities
from gamefeatures.actions.abilities import AddAbilities
from gamefeatures.actions.actors import SpawnActors
from gamefeatures.actions.components import AddComponents
from gamefeatures.actions.cues import AddCues
from gamefeatures.actions.levels import AddLevels
from gamefeatures.actions.widgets import AddWidgets
from gamefeatures.basics.decode import FeatureFile, Refers
from gamefeatures.basics.errors import (
    DataError,
    FaultError,
    FeatureError,
    GameFeaturesError,
    SpawnError,
)
from gamefeatures.basics.files import (
    check_replaceable,
    files_read,
    read_bytes,
    read_text,
    write_atomically,
)
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.paths import file_at, local_file
from gamefeatures.basics.scope import Scope, UndoError
from gamefeatures.basics.tags import Tag, TagQuery, check_tag
from gamefeatures.basics.urls import GameUrl
from gamefeatures.features.action import Action, WorldAction
from gamefeatures.features.feature import Feature, FeatureState
from gamefeatures.features.hooks import hookimpl
from gamefeatures.features.lease import Lease
from gamefeatures.features.requests import LoadState, Request
from gamefeatures.game.engine import Engine
from gamefeatures.game.explanation import Explanation
from gamefeatures.game.game import Game
from gamefeatures.game.listings import Listing
from gamefeatures.game.setup import Setup
from gamefeatures.game.sharing import shareable
from gamefeatures.hud.elements import Bar, Button, Column, Element, Image, Pin, Row, Text
from gamefeatures.hud.widget import Slot, Widget
from gamefeatures.players.actors import (
    Controller,
    GameMode,
    GameState,
    Pawn,
    PlayerStart,
    PlayerState,
)
from gamefeatures.players.hindsight import Hindsight
from gamefeatures.players.pawn_data import PawnData
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import Component, EndReason, replicated, replicated_fields
from gamefeatures.world.cues import Cue
from gamefeatures.world.data import DataChanged, SettingChanged
from gamefeatures.world.faults import Fault
from gamefeatures.world.level import Level, LevelChanged, LevelState
from gamefeatures.world.lifecycle import Placement
from gamefeatures.world.maps import LevelData, MapData, MapObject
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World

__all__ = [
    "Abilities",
    "Ability",
    "AbilityRefused",
    "AbilitySet",
    "Action",
    "ActiveEffect",
    "Actor",
    "ActorTemplate",
    "AddAbilities",
    "AddComponents",
    "AddCues",
    "AddLevels",
    "AddWidgets",
    "Attribute",
    "AttributeChanged",
    "AttributeName",
    "Bar",
    "Button",
    "ByLevel",
    "Cause",
    "Column",
    "Component",
    "Controller",
    "Cost",
    "Cue",
    "DataChanged",
    "DataError",
    "Effect",
    "Element",
    "EndReason",
    "Engine",
    "Explanation",
    "Fault",
    "FaultError",
    "Feature",
    "FeatureError",
    "FeatureFile",
    "FeatureState",
    "FromAttribute",
    "FromCaller",
    "Game",
    "GameFeaturesError",
    "GameMode",
    "GameState",
    "GameUrl",
    "Hindsight",
    "Image",
    "Lease",
    "Level",
    "LevelChanged",
    "LevelData",
    "LevelState",
    "Listing",
    "LoadState",
    "MapData",
    "MapObject",
    "Modifier",
    "Outcome",
    "Pawn",
    "PawnData",
    "Pin",
    "Placement",
    "PlayerInput",
    "PlayerStart",
    "PlayerState",
    "Refers",
    "Refusal",
    "Relationship",
    "Request",
    "Row",
    "Scope",
    "SettingChanged",
    "Setup",
    "Slot",
    "SpawnActors",
    "SpawnError",
    "Tag",
    "TagQuery",
    "Text",
    "UndoError",
    "Widget",
    "World",
    "WorldAction",
    "check_replaceable",
    "check_tag",
    "file_at",
    "files_read",
    "hookimpl",
    "local_file",
    "normal_name",
    "read_bytes",
    "read_text",
    "replicated",
    "replicated_fields",
    "shareable",
    "write_atomically",
]
