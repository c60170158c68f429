"""Finds the fields that a feature assigns to as it goes in, which no scope can undo."""

from collections.abc import Iterator
from typing import Any

from gamefeatures.game.game import Game
from gamefeatures.kernel.state.capture import capture


def lasting_assignments(game: Game, feature: str) -> Iterator[str]:
    """Put a feature in and take it out with no tick between, so that play explains no change."""
    before = _fields(game)
    game.engine.features.activate(feature, game.world).close()
    if feature in game.features:
        return  # It leaves slowly, and play goes on meanwhile.
    after = _fields(game)
    changed = {key[1:]: key for key in before if key in after and after[key] != before[key]}
    for (cls, name), key in changed.items():
        yield (
            f"Setting it up changed {cls}.{name} from {before[key]!r} to {after[key]!r}, and that "
            "outlasts the feature. In place of the assignment, write "
            f"`world.override(scope, component, {name}=...)`."
        )


def _fields(game: Game) -> dict[tuple[int, str, str], Any]:
    state = capture(game.world, whole=True)
    return {
        (actor.id, state.classes[cls].__name__, name): value
        for actor in state.data.actors
        for cls, fields in [
            (actor.type, actor.fields),
            *((name, each.fields) for name, each in actor.components.items()),
        ]
        for name, value in fields.items()
    }
