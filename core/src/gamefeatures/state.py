"""For plugins that store games: a world or a whole game as plain data, and the way back."""

from gamefeatures.game.resuming import resume_game
from gamefeatures.game.saved_game import (
    GameFacts,
    SavedFeature,
    SavedGame,
    capture_game,
    personal_options,
)
from gamefeatures.kernel.state.capture import capture
from gamefeatures.kernel.state.records import ActorRecord, ComponentRecord, State, StateData
from gamefeatures.kernel.state.restore import restore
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
    "State",
    "StateChange",
    "StateData",
    "capture",
    "capture_game",
    "personal_options",
    "restore",
    "resume_game",
    "rewritten",
]
