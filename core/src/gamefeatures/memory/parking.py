"""The pieces of one world's state that wait for what they belong to."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from msgspec import Struct

from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.scope import GAME, HOST
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.records import State, StateData, feature_of_class
from gamefeatures.kernel.state.restore import Restoration
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import FLEETING
from gamefeatures.memory.pieces import (
    Roots,
    joined,
    lasting,
    mentioned,
    merged,
    split,
    split_features,
)
from gamefeatures.memory.reach import actors_around, actors_under
from gamefeatures.memory.versions import brought_up_to_date, dropped_parts, stamp_of

log = logging.getLogger("gamefeatures")

FEATURE, LEVEL, PERSON = "feature ", "level ", "person "
UNPLACED = "lasting components"
"""Names the components that outlast travel, and that the present world has no place for."""
MOST_ABSENT_PEOPLE = 10_000

Pieces = dict[str, list[StateData]]
"""By what they wait for, such as "feature farm" or "level cave". The oldest come first."""


class SavedWorld(Struct, omit_defaults=True):
    """One world as plain data, with all that was parked in it."""

    state: StateData
    """What play has made of the world."""
    parked: Pieces = {}
    """State that waits for its owner, under "feature NAME", "level NAME" or "person IDENTITY"."""


class Parking:
    """One world's parked state. A piece stays here until its return is complete."""

    features: FeatureRegistry
    classes: dict[str, type]
    """Those of the host that the game's states have named. All its worlds share this."""

    def __init__(self, kernel: Kernel) -> None:
        self.pieces: Pieces = {}
        self.remembers = False
        """Whether levels and the map are kept as play leaves them."""
        self._kernel = kernel

    def capture(self, capture: Capture | None = None, only: list[Actor] | None = None) -> StateData:
        """Return the state as another process can read it, with all actors or `only` some."""
        capture = capture or Capture(self._kernel, False, "elsewhere")
        state = capture.state(only)
        of_host = {name: cls for name, cls in state.classes.items() if name.startswith("(")}
        self.classes |= of_host
        data = state.data
        # A closure cannot come back, so its timer is left out.
        data.timers = [each for each in data.timers if each["key"] or each["on"]]
        data.features = {
            name: stamp_of(self.features[name]) for name in self._kernel.feature_scopes
        }
        data.features |= dict.fromkeys(map(feature_of_class, of_host), (1, ()))
        # A level that is half in or half out is still as its piece says.
        half = [each for each in self.waiting_of(data) if each.startswith(LEVEL)]
        unwanted = half + [FLEETING] * capture.has_fleeting
        return split(data, roots=unwanted)[1] if unwanted else data

    def waiting_of(self, data: StateData) -> list[str]:
        """Return the names of the parked levels and players that a state has something of."""
        keys = mentioned(data) if self.pieces else ()
        return sorted({key.partition("/")[0] for key in keys} & self.pieces.keys())

    def park(self, name: str, with_references: bool) -> None:
        """Keep the state of a level or a player that is about to leave."""
        self.pieces.pop(name, None)
        kernel, capture = self._kernel, Capture(self._kernel, False, "elsewhere")
        roots = self._roots_with(name, capture) if with_references else Roots([name])
        actors = actors_under(roots, capture, kernel)
        data = self.capture(
            capture, actors_around({*actors}, kernel) if with_references else actors
        )
        self.pieces[name] = [split(data, roots=[name])[0]]
        every = self.pieces if len(self.pieces) > MOST_ABSENT_PEOPLE else ()
        for oldest in [e for e in every if e.startswith(PERSON)][:-MOST_ABSENT_PEOPLE]:
            del self.pieces[oldest]

    def park_features(self, names: Sequence[str]) -> None:
        """Keep the state of features that are about to leave, until each comes in again."""
        pieces, _ = split_features(self.capture(), names)
        self.pieces = joined(self.pieces, {FEATURE + name: [each] for name, each in pieces.items()})

    def of_features(self) -> list[str]:
        return [name for name in self.pieces if name.startswith(FEATURE)]

    def awaited(self, features: Collection[str]) -> list[str]:
        """Return the names of the pieces that can come back once these features are in."""
        names = self.of_features()
        present = self.with_host(features) if names else ()
        return [name for name in names if name[len(FEATURE) :] in present]

    def returning(self, name: str) -> Return | None:
        return Return(self, self._kernel.feature_scopes, [name]) if name in self.pieces else None

    @contextlib.contextmanager
    def bringing_back(self, name: str) -> Iterator[None]:
        """Let what the block makes go on from the piece of this name, if there is one."""
        if (piece := self.returning(name)) is None:
            yield
            return
        with Restoration(self._kernel, piece.state) as restoration:
            yield
            restoration.finish()
        piece.complete()

    def keep_unplaced(self, arrived: StateData, restoration: Restoration) -> None:
        """Keep the game's lasting components that nothing here has added, for a later world."""
        unplaced = lasting(arrived)
        for record in unplaced.actors:
            actor = restoration.find_actor(record.key) if record.key.startswith("game/") else None
            record.added = []
            record.components = {
                name: each
                for name, each in record.components.items()
                if actor and (cls := restoration.find_class(name)) and actor.get(cls) is None
            }
        if any(each.components for each in unplaced.actors):
            self.pieces[UNPLACED] = [unplaced]

    def with_host(self, features: Collection[str]) -> set[str]:
        return {*features, GAME, HOST, *map(feature_of_class, self.classes)}

    def _roots_with(self, name: str, capture: Capture) -> Roots:
        """Add what `capture` will cut away, and the players and levels that any of it owns."""
        keys = (capture.key(each) for each in self._kernel.index.actors.values() if each._origin_)
        half = (e for key in keys if (e := key.partition("/")[0]) in self.pieces)
        roots = Roots([name, FLEETING, *(each for each in half if each.startswith(LEVEL))])
        owned = split(
            StateData(extensions=capture.extensions(self._kernel.extensions)), roots=roots
        )
        return Roots(roots.union(e["on"] for each in owned[0].extensions.values() for e in each))


class Return:
    """Some pieces on their way back into a world that has, or is getting, certain features.

    Making one changes nothing. What needs another feature is parked again by `complete`.
    """

    def __init__(
        self,
        parking: Parking,
        features: Collection[str],
        names: Sequence[str],
        others: Sequence[StateData] = (),
        onto: State | None = None,
    ) -> None:
        self._parking, self._names = parking, names
        self._left: Pieces = {}
        registry, present = parking.features, parking.with_host(features)
        pieces = [*others, *(piece for name in names for piece in parking.pieces[name])]
        absent = {name for piece in pieces for name in piece.features} - present
        ready = [self._readied(each, features, present) for each in pieces]
        # Levels come often, and are many.
        waiting = parking.pieces
        if not any(name.startswith(FEATURE) for name in names):
            waiting = {name: waiting[name] for name in parking.of_features()}
        waiting = {n: e for n, e in joined(self._left, waiting).items() if n not in names}
        homes = {a.key: n for n, each in waiting.items() for e in each for a in e.actors if a.id}
        self._ready = [self._passed_on(each, homes) for each in ready]
        data = reduce(merged, [onto.data, *self._ready] if onto else self._ready)
        loaded = {each.name for each in registry.catalog if each.while_loaded}
        state, allowed = onto or State(data), (present | loaded) - absent
        classes = parking.classes | state.classes
        self.state = replace(state, data=data, classes=classes, features=allowed)

    def complete(self) -> None:
        parking = self._parking
        for name in self._names:
            parking.pieces.pop(name, None)
        if self._left:
            parking.pieces = joined(self._left, parking.pieces)
        for piece in self._ready:
            for notice in dropped_parts(piece, parking.features):
                parking.features.notice(notice)
            # A feature's share of a level or of a player that is away goes on waiting with them.
            for name in parking.waiting_of(piece) if piece.ticks is None else ():
                parking.pieces[name] = [*parking.pieces[name], split(piece, roots=[name])[0]]

    def _passed_on(self, piece: StateData, homes: dict[str, str]) -> StateData:
        """Leave with each actor that is still away what a piece has on it, or says of it."""
        if homes and piece.ticks is None:
            keys = mentioned(split(piece, roots=homes)[0])
            for name in sorted({homes[key] for key in keys & homes.keys()}):
                part, piece = split(piece, roots=[key for key in homes if homes[key] == name])
                self._left.setdefault(name, []).append(part)
        return piece

    def _readied(self, piece: StateData, features: Collection[str], present: set[str]) -> StateData:
        piece = brought_up_to_date(piece, features, self._parking.features)
        parts, piece = split_features(piece, [e for e in piece.features if e not in present])
        for name, part in parts.items():
            self._left.setdefault(FEATURE + name, []).append(part)
        return piece
