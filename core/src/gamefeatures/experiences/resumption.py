"""Lays saved and parked state over a world, as the world or some of its features are built."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from functools import reduce

from gamefeatures.kernel.state.records import State
from gamefeatures.kernel.state.restore import Restoration, restore
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Maker
from gamefeatures.maps.map_actors import MapActors
from gamefeatures.memory.parking import PERSON, UNPLACED, Parking, Return, SavedWorld
from gamefeatures.memory.pieces import is_empty, joined


class Resumption:
    """The state that is on its way back into one world."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._parking = kernel, kernel.extension(Parking)
        self._of_world: tuple[Return, Restoration] | None = None
        self._of_features: Return | None = None

    def start(self, features: list[str], worlds: Sequence[SavedWorld], own_actors: Maker) -> None:
        """Let a world that is yet to be built go on from saved ones. `finish` follows that."""
        parking, kernel = self._parking, self._kernel
        parking.pieces = reduce(joined, [each.parked for each in worlds], {})
        names, states = parking.awaited(features), [each.state for each in worlds]
        if states and states[-1].ticks is None:  # It comes from another world.
            states[-1:-1] = parking.pieces.pop(UNPLACED, ())
        if names or any(each.ticks is not None or not is_empty(each) for each in states):
            piece = Return(parking, features, names, states)
            if piece.state.data.ticks is not None:
                kernel.chance.start_again(piece.state.data.seed)
            self._of_world = piece, Restoration(kernel, piece.state).__enter__()
            kernel.origins.restorer.note(own_actors)  # type: ignore[union-attr]

    def finish(self, working: AbstractContextManager[None]) -> list[BaseException]:
        """Bring back what play had made. Return what was raised in that, and reported."""
        if self._of_world is None:
            return []
        (piece, restoration), self._of_world = self._of_world, None
        map_actors = self._kernel.extension(MapActors)
        with working:
            restoration.finish()
            self._parking.keep_unplaced(piece.state.data, restoration)
            piece.complete()
            map_actors.park_removed(piece.state.data)
            map_actors.follow_features()
        failures = restoration.failures
        restoration.release()
        return failures

    def catch_up(self, carried: SavedWorld, working: AbstractContextManager[None]) -> None:
        """Take over what lasts from the transition map, which came after this world was built."""
        parking = self._parking
        people = {name: each for name, each in carried.parked.items() if name.startswith(PERSON)}
        others = {n: e for n, e in parking.pieces.items() if not n.startswith(PERSON)}
        parking.pieces = others | people
        if not is_empty(carried.state):
            piece = Return(parking, self._kernel.feature_scopes, (), [carried.state])
            with working, restore(self._kernel.world, piece.state):
                piece.complete()

    def has_parked(self, features: Collection[str]) -> bool:
        return self._of_world is None and bool(self._parking.awaited(features))

    def unpark(self, state: State, features: Collection[str]) -> State:
        """Return the state with what was parked for features that are coming back."""
        parking = self._parking
        self._of_features = Return(parking, features, parking.awaited(features), onto=state)
        return self._of_features.state

    def complete_unparking(self) -> None:
        if self._of_features is not None:
            self._of_features.complete()
        self.cancel_unparking()

    def cancel_unparking(self) -> None:
        self._of_features = None

    def cancel(self) -> None:
        self._kernel.origins.restorer = self._of_world = self._of_features = None
