"""A game's make-up as plain data, from which another process can build the same game.

Replays store it by its fields' names: add a field with a default, and rename none.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import msgspec

from gamefeatures.experiences.needs import MissingFeaturesError, Needed
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError, FeatureError, GameFeaturesError
from gamefeatures.kernel.base.files import check_contents
from gamefeatures.kernel.data.decode import NamesCodeError, Place, PlainText, marked
from gamefeatures.kernel.data.patches import SETTINGS, Patch
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.discovery.resolver import ordered

Travel = Literal["hard", "seamless"]

SETUP = Place("the game that is followed")
EVERY = "*"
_REFERENCE = re.compile(r"[\w.]+:[\w.]+")


class Stamp(msgspec.Struct, frozen=True):
    """What must be equal for two machines to have the same feature."""

    name: str
    """The feature's name, as `engine.features` knows it."""
    version: str
    """The feature's version. "0" if it has none."""
    fingerprint: str
    """A hash of its data files, as in `Feature.fingerprint`."""
    side: Side = "both"
    """Whether the feature is on "both" sides of a network game, or only on "server" or "client"."""
    files: tuple[tuple[str, str], ...] = ()
    """The path and hash of each data file, and after a reload of each Python file."""
    cosmetic: bool = False
    """Whether it only replaces media or translates, so that a machine can do without it."""
    distribution: str = ""
    """The name of the distribution that holds it, if that differs. It need not be equal."""

    def needed(self) -> Needed:
        """Return the `Needed` that says what to install."""
        return Needed(self.name, self.version, self.distribution, self.cosmetic)


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    """What a game is made of, as plain data from which another process can build the same game.

    `game.setup` returns one, and `engine.open` and `game.follow` take one. msgspec can store it. It
    is safe to take from a stranger, since it can name only what is installed, and never code or a
    path.
    """

    map: str = ""
    """The map's id. For a loose map, only the name of its file."""
    start: str = ""
    """The name of the player start that the URL chose with `#`."""
    experience: str
    """The id of the experience that is played."""
    pawn: str | None = None
    """The id of the players' pawn data, or None for a plain `Pawn`."""
    features: tuple[Stamp, ...] = ()
    """The game's features, each with what must be equal on another machine."""
    patches: tuple[tuple[str, dict[str, Any]], ...] = ()
    """The patches of the project file and the URL, each as its target's id and its values."""
    server_patches: tuple[tuple[str, dict[str, Any]], ...] = ()
    """The patches of `server` features, which a client needs though it lacks the features."""
    order: tuple[str, ...] = ()
    """The project's `order`: the features that go in as late as they can."""
    places: tuple[str, ...] = ()
    """For each of the `server_patches`, the shared feature that it comes after, or "" for none.

    After `for_clients`, those patches are the first of `patches`.
    """
    shared_order: tuple[str, ...] = ()
    """The order of the features on both sides, if a client would not come to it by itself."""

    def for_clients(self) -> Setup:
        """Return a copy without the features of one side, whose settings may be secret."""
        shared = tuple(each for each in self.features if each.side == "both")
        names = {EVERY, *(each.name for each in shared)}
        patches = tuple(
            each
            for each in (*self.server_patches, *self.patches)
            if each[0].partition("/")[0] in names
        )
        placed = zip(self.places, self.server_patches or self.patches, strict=False)
        return msgspec.structs.replace(
            self,
            features=shared,
            patches=patches,
            server_patches=(),
            order=self.shared_order or tuple(name for name in self.order if name in names),
            places=tuple(after for after, each in placed if each[0].partition("/")[0] in names),
            shared_order=(),
        )


class Change(msgspec.Struct, frozen=True):
    """One change of a game's features, experience, code or map: what `game.on_change` hears."""

    setup: Setup
    """What the game is made of afterwards."""
    travel: Travel | None = None
    """"hard" or "seamless" if the game moved to a new world, and otherwise None."""
    rebuilt: tuple[str, ...] = ()
    """The features that were taken out and put in again, as by a reload."""
    new_map: bool = False
    """Whether the map's actors were made again."""


def stamp(feature: FeatureRecord, side: Side) -> Stamp:
    code = feature.code if feature.edition.reloaded else {}
    files = tuple((feature.data_files.hashes(feature.paths_read) | code).items())
    fingerprint = feature.data_files.fingerprint
    return Stamp(
        feature.name,
        feature.version,
        fingerprint,
        side,
        files,
        feature.cosmetic,
        feature.distribution,
    )


def features_of(setup: Setup, features: FeatureRegistry) -> list[FeatureRecord]:
    """Return the features that a setup needs, or raise an error that names each that differs."""
    needed = [each for each in setup.features if not each.cosmetic]
    problems = {each: problem for each in needed if (problem := _problem(each, features))}
    found = ((each, features.catalog.find(each.name)) for each in problems)
    lacking = [each.needed() for each, own in found if not own or own.version != each.version]
    check_problems(problems.values(), lacking)
    return [features[each.name] for each in needed]


def check_problems(problems: Collection[str], lacking: Collection[Needed] = ()) -> None:
    if problems:
        advice = "Get the same features as that game has. `--enable PATH` offers a folder or wheel."
        message = "\n  ".join(["This game cannot be played here.", *problems, advice])
        raise MissingFeaturesError(message, lacking) if lacking else FeatureError(message)


def _problem(wanted: Stamp, features: FeatureRegistry) -> str | None:
    if (own := features.catalog.find(wanted.name)) is None:
        version = "" if wanted.version == "0" else f" {wanted.version}"
        return f'It needs "{wanted.name}"{version}, which is not installed.'
    try:
        if features.catalog.register(own).version != wanted.version:
            return f'It has "{own.name}" {wanted.version}, and here it is {own.version}.'
        same = own.data_files.fingerprint == wanted.fingerprint
        theirs = dict(wanted.files)
        differences = own.data_files.differences(theirs, own.code) if theirs else {}
    except GameFeaturesError as error:
        return str(error)
    return None if same and not differences else files_problem(own, differences)


def files_problem(own: FeatureRecord, differences: Mapping[str, str]) -> str:
    files = "files" if any(path.endswith(".py") for path in differences) else "data files"
    named = f": {listed(differences)}" if differences else ""
    return f'The {files} of "{own.name}" {own.version} differ from those here{named}.'


def listed(differences: Mapping[str, str]) -> str:
    more = f", and {len(differences) - 5} more" if len(differences) > 5 else ""
    return ", ".join([f"{path} {words}" for path, words in differences.items()][:5]) + more


def patches_of(setup: Setup, features: FeatureRegistry) -> Iterator[Patch]:
    places = iter(() if setup.server_patches else setup.places)
    for target, values in setup.patches:
        after = next(places, None)
        check_contents(values, f"A patch of {SETUP}")
        library = features.library
        owner, kind, *_ = f"{target}/".split("/")
        if kind in library.kind_names() if owner == EVERY else library.is_registered(owner):
            patch = library.patch(target, values, library.place(SETUP.file))
            if not is_shareable(patch, features):
                raise SETUP.error(f"it may not patch {target} like this.")
            is_data = patch.target.partition("/")[2] != SETTINGS
            values = marked(values, PlainText) if is_data else values
            yield replace(patch, values=values, after=after)


def serialise_patches(
    patches: Iterable[Patch], features: FeatureRegistry, active: Collection[FeatureRecord]
) -> tuple[tuple[str, dict[str, Any]], ...]:
    """Return patches as a Setup holds them. Tuples become lists, as they would in any file."""
    return tuple(
        (each.target, msgspec.msgpack.decode(msgspec.msgpack.encode(each.values, enc_hook=str)))
        for each in patches
        if each.target.endswith(f"/{SETTINGS}")
        or each.feature == EVERY
        or features[each.feature] in active
        if is_shareable(each, features)
    )


def server_patches(
    features: FeatureRegistry, sides: Mapping[FeatureRecord, Side], order: Sequence[str]
) -> Iterator[tuple[str, tuple[str, dict[str, Any]]]]:
    """Yield each patch that a client lacks, in order, with the shared feature that it follows."""
    after, names = "", {each.name for each in sides}
    for each in ordered(sides, order):
        if sides[each] == "both":
            after = after if each.cosmetic else each.name
        elif each.manifest.side != "client":
            patches = features.loader.patches_among(each, names)
            yield from ((after, patch) for patch in serialise_patches(patches, features, sides))


def shared_order(sides: Mapping[FeatureRecord, Side], order: Sequence[str]) -> tuple[str, ...]:
    """Return the shared features' order, unless a client would come to the same by itself."""
    shared = [each for each in ordered(sides, order) if sides[each] == "both"]
    return () if shared == ordered(shared, order) else tuple(each.name for each in shared)


def left_to_us(patches: Iterable[Patch], setup: Setup, features: FeatureRegistry) -> list[Patch]:
    """Return those of this machine's patches that hold while it follows a setup."""
    theirs = {EVERY, *(each.name for each in setup.features)}
    return [
        each
        for each in patches
        if each.target.partition("/")[0] not in theirs or not is_shareable(each, features)
    ]


def is_shareable(patch: Patch, features: FeatureRegistry) -> bool:
    """Return whether a patch belongs in a Setup. The others are each machine's own business."""
    owner, _, name = patch.target.partition("/")
    manifest = None if owner == EVERY else features[owner].manifest
    if manifest and (manifest.side == "client" or name.rpartition("/")[2] in manifest.personal):
        return False
    if name != SETTINGS and not patch.is_for_one_file:
        return not _has_reference(patch.values)
    if name != SETTINGS:
        try:
            features.library.build_with(replace(patch, values=marked(patch.values, PlainText)))
        except DataError as error:
            return not isinstance(error, NamesCodeError)
    return True


def _has_reference(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return any(map(_has_reference, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, str) and _REFERENCE.fullmatch(value) is not None
