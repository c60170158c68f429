"""The patches on one file or one feature's settings, and what they come to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.edits import REMOVE, Edit, blind_edits, patched
from gamefeatures.kernel.data.patches import MAPS, SETTINGS, Patch, kind_of
from gamefeatures.kernel.data.source import Library


@dataclass(frozen=True)
class Clash:
    """A value that one feature replaces, so that what others did to it is lost."""

    id: str
    """A data file's full id, `feature/settings` or `feature/maps/name`; or a replaced file."""
    key: str
    """The dotted path of the value. Empty for a picture, sound or font."""
    winner: str
    """The name of the feature whose change counts."""
    losers: tuple[str, ...]
    """The names of the features whose changes are lost."""

    def __str__(self) -> str:
        losers = ", ".join(self.losers[:5]) + f" and {len(self.losers) - 5} more" * (
            len(self.losers) > 5
        )
        does = f"change `{self.key}` in" if self.key else "replace"
        return (
            f"{self.winner} and {losers} both {does} {self.id}, and {self.winner} "
            "wins. To choose, list them under `order` in gamefeatures.toml, the winner last."
        )


class Layer(NamedTuple):
    """One patch, and the table with it. One that does not fit has an error, and changes nothing."""

    patch: Patch
    table: dict[str, Any]
    edits: Sequence[Edit] = ()
    error: DataError | None = None
    last_notable: int = 0
    """How many layers there are up to the last that has an error, or may win a clash."""


class PatchStack:
    """Keeps each layer, so that a patch which comes or goes costs only those above it."""

    def __init__(self, library: Library, target: str) -> None:
        self._library, self._target, self._kind = library, target, kind_of(target)
        self._original: object = None
        self._layers: list[Layer] = []
        self._patches: list[Patch] = []

    @property
    def original(self) -> dict[str, Any]:
        if self._kind == SETTINGS:
            return self._library.defaults(self._target.partition("/")[0])  # type: ignore[return-value]
        return _NO_TABLE if self._kind == MAPS else self._library.table(self._target)

    def layers(self, patches: list[Patch]) -> list[Layer]:
        """Lay them over the original. No object is built, unless a default is needed."""
        if (original := self.original) is not self._original:
            self._original, self._layers, self._patches = original, [], []
        same = min(len(patches), len(self._patches))
        if patches[:same] != self._patches[:same]:
            same = next(at for at, each in enumerate(patches) if each is not self._patches[at])
        layers = self._layers[:same]
        for patch in patches[same:]:
            self._pile(layers, self._layer(layers[-1].table if layers else original, patch))
        self._layers, self._patches = layers, patches
        return layers

    def checked_layers(self, patches: list[Patch]) -> list[Layer]:
        """Like `layers`, but the last table is sure to build. Only if not is each step tried."""
        layers = self.layers(patches)
        if not layers or self._kind in (SETTINGS, MAPS) or not self._built(layers[-1], {}).error:
            return layers
        table, layers = self.original, []
        for patch in patches:
            self._pile(layers, self._built(self._layer(table, patch), table))
            table = layers[-1].table
        return layers

    def fits_alone(self, patch: Patch) -> bool:
        layer = self._layer(self.original, patch)
        return not (layer if self._kind in (SETTINGS, MAPS) else self._built(layer, {})).error

    def _pile(self, layers: list[Layer], layer: Layer) -> None:
        if layer.error or self._kind == MAPS or any(each.replaces for each in layer.edits):
            layers.append(layer._replace(last_notable=len(layers) + 1))
        else:
            layers.append(layer._replace(last_notable=layers[-1].last_notable) if layers else layer)

    def _layer(self, below: dict[str, Any], patch: Patch) -> Layer:
        if self._kind == MAPS:  # Its objects are patched as they are made.
            return Layer(patch, below, [*blind_edits(patch.values)])
        try:
            if self._kind == SETTINGS:
                return Layer(patch, *self._library.patched_settings(below, patch))
            built = partial(self._library.build, self._target, below)
            return Layer(patch, *patched(below, patch.values, patch.place, built))
        except DataError as error:
            return Layer(patch, below, (), error.with_traceback(None))

    def _built(self, layer: Layer, below: dict[str, Any]) -> Layer:
        try:
            self._library.build(self._target, layer.table)
        except DataError as error:
            problem = layer.error or layer.patch.place.patch_error(error)
            return Layer(layer.patch, below, (), problem)
        return layer


_NO_TABLE: dict[str, Any] = {}


def notable(layers: list[Layer]) -> list[Layer]:
    """Leave out those on top that fit and replace nothing, since no notice can be about them."""
    return layers[: layers[-1].last_notable] if layers else []


def clashes(target: str, layers: Sequence[Layer]) -> list[Clash]:
    """It is no clash if the winner is the user, agrees with the loser, or is built on it."""
    winners: dict[tuple[str, ...], tuple[Patch, Edit]] = {}
    losers: dict[tuple[str, ...], dict[str, None]] = {}
    steps = [(each.patch, edit) for each in layers for edit in each.edits]
    if kind_of(target) == MAPS:  # An object that one patch removes is gone, whatever comes later.
        steps.sort(key=lambda step: len(step[1].path) == 1 and step[1].how == REMOVE)
    for patch, edit in reversed(steps):
        own = tuple(map(normal_name, edit.path))
        above = (own[:depth] for depth in range(1, len(own) + 1))
        if (path := next((each for each in above if each in winners), None)) is not None:
            winner, last = winners[path]
            is_meant = patch.author in ("", winner.author, *winner.builds_on) or not winner.author
            is_known = edit.replaces or edit.after is not None
            if not is_meant and not (is_known and (own, edit.after) == (path, last.after)):
                losers.setdefault(path, {})[patch.author] = None
        elif edit.replaces:
            winners[own] = patch, edit
    return [
        Clash(target, ".".join(winners[path][1].path), winners[path][0].author, (*reversed(names),))
        for path, names in reversed(losers.items())
    ]
