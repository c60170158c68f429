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
    files: tuple[tuple[str, str], ...] = ()
    """The path and hash of each data file, so that a difference can be named."""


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


def stamp(feature: Feature, side: Side) -> Stamp:
    files = tuple(feature._data_files.hashes(feature._paths_read).items())
    return Stamp(feature.name, feature.version, feature.fingerprint, side, files)


def features_of(setup: Setup, features: FeatureSubsystem) -> list[Feature]:
    """Return a setup's features, or raise an error that names every one that is not the same."""
    if problems := [*filter(None, (_problem(each, features) for each in setup.features))]:
        advice = (
            "Ask whoever has that game for the same features. Install each with pip, "
            "or offer its folder or wheel with `--enable PATH`."
        )
        raise FeatureError("\n  ".join(["This game cannot be played here.", *problems, advice]))
    return [features[each.name] for each in setup.features]


def _problem(wanted: Stamp, features: FeatureSubsystem) -> str | None:
    if (own := features._catalog.find(wanted.name)) is None:
        version = "" if wanted.version == "0" else f" {wanted.version}"
        return f'It needs "{wanted.name}"{version}, which is not installed.'
    try:
        if features._catalog.register(own).version != wanted.version:
            return f'It has "{own.name}" {wanted.version}, and here it is {own.version}.'
        same = own.fingerprint == wanted.fingerprint
        differences = own._data_files.differences(dict(wanted.files)) if wanted.files else []
    except GameFeaturesError as error:
        return str(error)
    if same and not differences:
        return None
    more = f", and {len(differences) - 5} more" if len(differences) > 5 else ""
    named = f": {', '.join(differences[:5])}{more}" if differences else ""
    return f'The data files of "{own.name}" {own.version} differ from those here{named}.'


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


def left_to_us(patches: Iterable[Patch], setup: Setup, features: FeatureSubsystem) -> list[Patch]:
    """Return those of this machine's patches that hold while it follows a setup."""
    theirs = {each.name for each in setup.features}
    return [
        each
        for each in patches
        if each.target.partition("/")[0] not in theirs or not travels(each, features)
    ]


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
