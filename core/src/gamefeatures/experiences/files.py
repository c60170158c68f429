"""Experiences and action sets, as their files declare them."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.files import read_text
from gamefeatures.kernel.data.decode import Place
from gamefeatures.kernel.data.slipped_keys import decode_file
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Table
from gamefeatures.kernel.features.library import DataLibrary

EMPTY_EXPERIENCE = "gamefeatures/empty"
MAX_DEPTH = 100

T = TypeVar("T")


class Defaults(msgspec.Struct, frozen=True, kw_only=True):
    """The keys that an experience and `gamefeatures.toml` have in common."""

    pawn: str | None = None
    """The id of the players' pawn data."""
    game_mode: str | None = None
    """A subclass of `GameMode`, as "module:Name"."""
    game_state: str | None = None
    """A subclass of `GameState`, as "module:Name"."""
    controller: str | None = None
    """A subclass of `Controller`, as "module:Name"."""
    player_state: str | None = None
    """A subclass of `PlayerState`, as "module:Name"."""
    settings: dict[str, Table] = {}
    """Changes to settings, by feature and then by key."""
    patches: dict[str, Table] = {}
    """Changes to data files, by id."""


class Layer(Defaults, frozen=True, kw_only=True):
    """What one experience, or one table under `[experiences]`, asks for. A later one wins."""

    enable: tuple[str, ...] = ()
    """The names of the features to switch on."""
    disable: tuple[str, ...] = ()
    """The names of the features to switch off."""


class Experience(Layer, frozen=True, kw_only=True):
    """A file under `experiences/`."""

    title: str = ""
    description: str = ""
    extends: str | None = None
    remember: bool | None = None
    """Whether a map or a streamed level that the players come back to is as they left it."""
    mods: bool | None = None
    """False keeps the player's mods out, but for those that are named."""
    action_sets: tuple[str, ...] = ()
    actions: tuple[Table, ...] = ()


class ActionSet(msgspec.Struct, frozen=True, kw_only=True):
    """A file under `action_sets/`."""

    description: str = ""
    enable: tuple[str, ...] = ()
    action_sets: tuple[str, ...] = ()
    actions: tuple[Table, ...] = ()


@dataclass(frozen=True)
class ExperienceFile(Generic[T]):
    """An experience or an action set, with where it was read."""

    id: str
    feature: FeatureRecord
    place: Place
    content: T


def experience_chain(
    library: DataLibrary, experience: str, named_at: Place
) -> list[ExperienceFile[Experience]]:
    """Return an experience with those that it extends, the furthest first."""
    chain: list[ExperienceFile[Experience]] = []
    wanted: str | None = experience
    while wanted and wanted != EMPTY_EXPERIENCE:
        file = read_file(library, "experiences", Experience, wanted, named_at, short=not chain)
        _check_descent([each.id for each in chain], file.id, named_at)
        chain.append(file)
        wanted, named_at = file.content.extends, file.place / "extends"
    return chain[::-1]


def used_action_sets(
    library: DataLibrary, holder: ExperienceFile[Experience], seen: set[str]
) -> list[ExperienceFile[ActionSet]]:
    """Return the sets that an experience uses and that are not yet `seen`, nested ones first."""
    found: list[ExperienceFile[ActionSet]] = []

    def visit(ids: tuple[str, ...], place: Place, trail: list[str]) -> None:
        for set_id in ids:
            file = read_file(library, "action_sets", ActionSet, set_id, place / "action_sets")
            _check_descent(trail, file.id, place / "action_sets")
            if file.id not in seen:
                visit(file.content.action_sets, file.place, [*trail, file.id])
                seen.add(file.id)
                found.append(file)

    visit(holder.content.action_sets, holder.place, [])
    return found


def read_file(
    library: DataLibrary, kind: str, cls: type[T], wanted: str, named_at: Place, short: bool = False
) -> ExperienceFile[T]:
    try:
        feature, stem, file = library.find(kind, wanted, short=short)
    except DataError as error:
        raise named_at.error(str(error)) from None
    place = library.place(f"{feature.name}/{kind}/{file.name}")
    content = decode_file(cls, read_text(file, place.file), place)
    return ExperienceFile(f"{feature.name}/{stem}", feature, place, content)


def _check_descent(trail: list[str], step: str, place: Place) -> None:
    if step in trail:
        raise place.error(f"this goes round in a cycle: {' -> '.join([*trail, step])}.")
    if len(trail) >= MAX_DEPTH:
        raise place.error(f"this goes more than {MAX_DEPTH} files deep.")
