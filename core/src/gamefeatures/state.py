"""For plugins that store games: a whole game as plain data, and the way back."""

from gamefeatures.game.resuming import resume_game
from gamefeatures.game.saved_game import (
    GameFacts,
    SavedFeature,
    SavedGame,
    capture_game,
    personal_options,
)
from gamefeatures.kernel.state.records import ActorRecord, ComponentRecord, StateData
from gamefeatures.kernel.state.values import rewritten
from gamefeatures.memory.parking import SavedWorld
from gamefeatures.memory.versions import StateChange

__all__ = [
    "ActorRecord",
    "ComponentRecord",
    "GameFacts",
    "SavedFeature",
    "SavedGame",
    "SavedWorld",
    "StateChange",
    "StateData",
    "capture_game",
    "personal_options",
    "resume_game",
    "rewritten",
]
