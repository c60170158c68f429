"""A game's make-up as plain data, from which another process can build the same game.

Replays store it by its fields' names: add a field with a default, and rename none.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from gamefeatures.basics.decode import Place
from gamefeatures.basics.errors import FeatureError, GameFeaturesError
from gamefeatures.basics.files import check_contents
from gamefeatures.basics.patches import SETTINGS, Patch
from gamefeatures.features.action import Side
from gamefeatures.features.feature import Feature
from gamefeatures.features.subsystem import FeatureSubsystem

SETUP = Place("the game that is followed")


class Stamp(msgspec.Struct, frozen=True):
    """What must be equal for two machines to have the same feature."""

    name: str
    version: str
    fingerprint: str
    side: Side = "both"


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    """What `game.setup` returns, and `engine.open` and `game.follow` take. msgspec can store it.

    It may come from a stranger: it can only name what is installed, and never code or a path.
    """

    map: str = ""
    start: str = ""
    experience: str
    pawn: str | None = None
    features: tuple[Stamp, ...] = ()
    patches: tuple[tuple[str, dict[str, Any]], ...] = ()
    """Those that are not in the features' files: the project file's, and the URL's."""
    server_patches: tuple[tuple[str, dict[str, Any]], ...] = ()
    """Those of `server` features, which a client needs though it lacks the features."""

    def for_clients(self) -> Setup:
        """Return it without the features of one side, whose settings may be secret."""
        shared = tuple(each for each in self.features if each.side == "both")
        names = {each.name for each in shared}
        patches = tuple(
            each
            for each in (*self.server_patches, *self.patches)
            if each[0].partition("/")[0] in names
        )
        return msgspec.structs.replace(self, features=shared, patches=patches, server_patches=())


def stamp(feature: Feature) -> Stamp:
    return Stamp(feature.name, feature.version, feature.fingerprint, feature._manifest.side)


def features_of(setup: Setup, features: FeatureSubsystem) -> list[Feature]:
    """Return a setup's features, or raise an error that names every one that is not the same."""
    found, problems = [], []
    for wanted in setup.features:
        if (feature := features._catalog.find(wanted.name)) is None:
            version = "" if wanted.version == "0" else f" {wanted.version}"
            problems.append(f'It needs "{wanted.name}"{version}, which is not installed.')
            continue
        try:
            own = stamp(features._catalog.register(feature))
        except GameFeaturesError as error:
            problems.append(str(error))
            continue
        if own.version != wanted.version:
            problems.append(f'It has "{own.name}" {wanted.version}, and here it is {own.version}.')
        elif own.fingerprint != wanted.fingerprint:
            problems.append(f'The data files of "{own.name}" {own.version} differ from those here.')
        found.append(feature)
    if problems:
        raise FeatureError(
            "\n  ".join(
                [
                    "This game cannot be played here. `--enable PATH` offers a loose feature.",
                    *problems,
                ]
            )
        )
    return found


def patches_of(setup: Setup, features: FeatureSubsystem) -> Iterator[Patch]:
    for target, values in setup.patches:
        check_contents(values, f"A patch of {SETUP}")
        if features._library.is_registered(target.partition("/")[0]):
            patch = features._library.patch(target, values, features._library.place(SETUP.file))
            if not travels(patch, features):
                raise SETUP.error(f"it may not patch {target} like this.")
            yield patch


def carried(
    patches: Iterable[Patch], features: FeatureSubsystem
) -> tuple[tuple[str, dict[str, Any]], ...]:
    """Return patches as a Setup holds them. Tuples become lists, as they would in any file."""
    plain = ((each.target, each.values) for each in patches if travels(each, features))
    return tuple((target, msgspec.msgpack.decode(msgspec.msgpack.encode(v))) for target, v in plain)


def travels(patch: Patch, features: FeatureSubsystem) -> bool:
    """Return whether a patch belongs in a Setup. The others are each machine's own business."""
    owner, _, name = patch.target.partition("/")
    manifest = features[owner]._manifest
    if manifest.side == "client" or name.rpartition("/")[2] in manifest.personal:
        return False
    return name == SETTINGS or not _names_code(patch.values)


def _names_code(value: object) -> bool:
    if isinstance(value, str):
        return ":" in value
    if isinstance(value, Mapping):
        return any(map(_names_code, value.values()))
    return isinstance(value, Iterable) and any(map(_names_code, value))
