"""Build a game out of separately installed features.

The names exported here are the public interface. The modules behind them are private.
"""

from gamefeatures.abilities.ability import Ability, Outcome, Refusal
from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.abilities.system import Abilities
from gamefeatures.actions.abilities import AddAbilities
from gamefeatures.actions.actors import SpawnActors
from gamefeatures.actions.components import AddComponents
from gamefeatures.actions.widgets import AddWidgets
from gamefeatures.basics.decode import Refers
from gamefeatures.basics.errors import (
    DataError,
    FaultError,
    FeatureError,
    GameFeaturesError,
    SpawnError,
)
from gamefeatures.basics.scope import Scope, UndoError
from gamefeatures.basics.tags import Tag, TagQuery
from gamefeatures.basics.urls import GameUrl
from gamefeatures.features.action import Action, WorldAction
from gamefeatures.features.feature import Feature, FeatureState
from gamefeatures.features.hooks import hookimpl
from gamefeatures.features.lease import Lease
from gamefeatures.features.requests import LoadState, Request
from gamefeatures.game.engine import Engine
from gamefeatures.game.game import Game
from gamefeatures.hud.elements import Bar, Button, Column, Element, Image, Row, Text
from gamefeatures.hud.widget import Slot, Widget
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
from gamefeatures.world.component import Component, EndReason, replicated, replicated_fields
from gamefeatures.world.data import DataChanged, SettingChanged
from gamefeatures.world.faults import Fault
from gamefeatures.world.lifecycle import Placement
from gamefeatures.world.maps import MapData
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World

__all__ = [
    "Abilities",
    "Ability",
    "AbilitySet",
    "Action",
    "Actor",
    "ActorTemplate",
    "AddAbilities",
    "AddComponents",
    "AddWidgets",
    "Bar",
    "Button",
    "Column",
    "Component",
    "Controller",
    "DataChanged",
    "DataError",
    "Element",
    "EndReason",
    "Engine",
    "Fault",
    "FaultError",
    "Feature",
    "FeatureError",
    "FeatureState",
    "Game",
    "GameFeaturesError",
    "GameMode",
    "GameState",
    "GameUrl",
    "Image",
    "Lease",
    "LoadState",
    "MapData",
    "Outcome",
    "Pawn",
    "PawnData",
    "Placement",
    "PlayerStart",
    "PlayerState",
    "Refers",
    "Refusal",
    "Request",
    "Row",
    "Scope",
    "SettingChanged",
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
    "hookimpl",
    "replicated",
    "replicated_fields",
]
