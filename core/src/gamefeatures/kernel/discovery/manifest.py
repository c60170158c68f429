"""`feature.toml`: all that can be known of a feature without importing it."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

import msgspec

from gamefeatures.kernel.base.errors import DataError, did_you_mean
from gamefeatures.kernel.base.files import read_text, read_toml
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import file_at, is_file, is_folder, listing, names_in, walk
from gamefeatures.kernel.base.remembering import once_for_each_text
from gamefeatures.kernel.data.decode import Place, decode_as, respelled
from gamefeatures.kernel.data.patches import checked_default
from gamefeatures.kernel.data.slipped_keys import decode_file
from gamefeatures.kernel.data.tags import check_tag
from gamefeatures.kernel.discovery.face import Choice, check_face
from gamefeatures.kernel.discovery.media import checked_replacements

MANIFEST = "feature.toml"
FEATURE_NAME = re.compile(r"\w[\w-]*")

_MOST_STATE_VERSIONS = 10_000
_RELATIONS = ("requires", "optional", "conflicts", "before")
_UNLIKELY_SETTINGS = (
    *_RELATIONS,
    "personal",
    "choose",
    "side",
    "initial_state",
    "hooks",
    "first_map",
)

Table = dict[str, Any]
Side = Literal["both", "server", "client"]


@dataclass(frozen=True)
class Requirement:
    """Another feature, and the versions of it that are meant."""

    name: str
    versions: str = ""

    def allows(self, version: str) -> bool:
        from packaging.specifiers import SpecifierSet

        return SpecifierSet(self.versions).contains(version, prereleases=True)

    def __str__(self) -> str:
        return self.name + self.versions

    @classmethod
    def _decode(cls, value: object, place: Place) -> Requirement:
        text = decode_as(str, value, place).strip()
        name = FEATURE_NAME.match(text)
        versions = text[name.end() :].replace(" ", "") if name else ""
        if not name or (versions and not _is_specifier(versions)):
            raise place.error(f'{text!r} is not a requirement. Write "name" or "name>=1.2".')
        return cls(normal_name(name[0]), versions)


class Provides(msgspec.Struct, frozen=True):
    """`[provides]`: the names whose first use loads the feature."""

    commands: dict[str, str] | tuple[str, ...] = ()
    """Each with the line that `--help` shows. In a list, they take the feature's description."""
    options: tuple[str, ...] = ()
    map_extensions: tuple[str, ...] = ()
    schemes: tuple[str, ...] = ()
    transports: tuple[str, ...] = ()
    url_options: tuple[str, ...] = ()
    command_hooks: tuple[str, ...] = ()
    """Other features' commands that play a game, in which its hooks always take part."""
    mod_files: tuple[str, ...] = ()
    """Files in a project's folder that list mods. The project's `mods` key loads it too."""
    media: tuple[str, ...] = ()
    """Paths at which it has no file, but uses the one that another feature's `[replaces]` gives."""


class Preload(msgspec.Struct, frozen=True):
    """`[preload]`: patterns of the files that are read while loading."""

    both: tuple[str, ...] = ()
    server: tuple[str, ...] = ()
    client: tuple[str, ...] = ()


class Limit(msgspec.Struct, frozen=True):
    """What a setting may be, or each item of a list."""

    min: float = -math.inf
    max: float = math.inf
    names: str = ""
    """The kind of data, such as "weapons", of which it must be an id."""


class OfferedRange(msgspec.Struct, frozen=True):
    """A number that players may change, within narrower ends than its limits."""

    label: str
    min: float = -math.inf
    max: float = math.inf


@dataclass
class StateRules:
    """`[state]`: how the feature's saved state has changed over its versions."""

    version: int = 1
    renames: Table = field(default_factory=dict)
    """The new name of each class, and of each "Class.field"."""
    migrate: str = ""
    """The function that takes saved fields from one version to the next."""


@dataclass
class Manifest:
    """The keys of `feature.toml`."""

    name: str = ""
    version: str = ""
    title: str = ""
    description: str = ""
    authors: tuple[str, ...] = ()
    homepage: str = ""
    license: str = ""
    hidden: bool = False
    requires: tuple[Requirement, ...] = ()
    optional: tuple[Requirement, ...] = ()
    conflicts: tuple[Requirement, ...] = ()
    before: tuple[str, ...] = ()
    side: Side = "both"
    initial_state: Literal["installed", "registered", "loaded", "active"] = "registered"
    hooks: str = ""
    first_map: str = ""
    choose: tuple[Choice, ...] | None = None
    icon: str = ""
    backdrop: str = ""
    fonts: tuple[str, ...] = ()
    colours: dict[str, str] = field(default_factory=dict)
    personal: tuple[str, ...] = ()
    provides: Provides = field(default_factory=Provides)
    preload: Preload = field(default_factory=Preload)
    state: StateRules = field(default_factory=StateRules)
    tags: Table = field(default_factory=dict)
    redirects: Table = field(default_factory=dict)
    attributes: Table = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)
    settings: Table = field(default_factory=dict)
    limits: dict[str, Limit] = field(default_factory=dict)
    offers: dict[str, str | OfferedRange] = field(default_factory=dict)
    patches: dict[str, Table] = field(default_factory=dict)
    replaces: dict[str, str] = field(default_factory=dict)
    actions: tuple[Table, ...] = ()


BLANK = Manifest()
"""What a feature has until its own is read."""


class TagFile(msgspec.Struct, frozen=True):
    """A file under `tags/`."""

    tags: Table = {}
    redirects: Table = {}


def has_manifest(folder: Traversable) -> bool:
    return is_file(file_at(folder, MANIFEST))


class Unparsed(NamedTuple):
    """What has been read from the disk of a manifest."""

    text: str
    tag_files: dict[str, Traversable]


def fetch_manifest(files: Traversable, folder: str) -> Unparsed:
    place = Place(f"{folder}/{MANIFEST}")
    try:
        text = read_text(files / MANIFEST, place.file)
    except DataError:
        if not has_manifest(files):
            raise DataError(
                f"{place} is missing. Put it beside the package's __init__.py (it may be empty), "
                "and see that the build includes it in the wheel."
            ) from None
        text = read_text(file_at(files, MANIFEST), place.file)  # It may be spelt otherwise.
    return Unparsed(text, files_in(files, "tags", (".toml",)) if "tags" in names_in(files) else {})


def read_manifest(files: Traversable, folder: str, fetched: Unparsed | None = None) -> Manifest:
    """Read a feature's manifest, with its tag files. `folder` is how errors name the feature."""
    text, tag_files = fetched or fetch_manifest(files, folder)
    manifest = _parse_manifest(text, folder)
    for name, file in tag_files.items():
        place = Place(f"{folder}/tags/{name}.toml")
        tag_file = decode_as(TagFile, read_toml(file, place.file), place)
        manifest.tags |= declarations(tag_file.tags, place / "tags")
        manifest.redirects |= declarations(tag_file.redirects, place / "redirects")
    return manifest


@once_for_each_text
def _parse_manifest(text: str, folder: str) -> Manifest:
    place = Place(f"{folder}/{MANIFEST}")
    manifest = decode_file(Manifest, text, place, _is_meant)
    if manifest.name and not FEATURE_NAME.fullmatch(manifest.name):
        raise (place / "name").error("a name is made of letters, digits, `_` and `-`.")
    if manifest.version and not _is_version(manifest.version):
        raise (place / "version").error(f'{manifest.version!r} is not a version, such as "1.0".')
    manifest.settings = {
        key: checked_default(value, place / "settings" / key)
        for key, value in manifest.settings.items()
    }
    for key in (key for key in manifest.data if not FEATURE_NAME.fullmatch(key)):
        raise (place / "data" / key).error("a kind is the name of a folder of the feature's.")
    manifest.data = {normal_name(kind): cls for kind, cls in manifest.data.items()}
    manifest.before = tuple(map(normal_name, manifest.before))
    manifest.personal = tuple(map(normal_name, manifest.personal))
    if manifest.limits or manifest.offers:
        _check_limits(manifest, place)
    check_face(manifest, place)
    if manifest.replaces:
        manifest.replaces = checked_replacements(manifest.replaces, folder, place / "replaces")
    if manifest.state != BLANK.state:
        _check_state(manifest.state, place / "state")
    for key in ("tags", "attributes", "redirects"):
        if table := getattr(manifest, key):
            setattr(manifest, key, declarations(table, place / key))
    return manifest


def _is_meant(table: str, key: str, value: object) -> bool:
    """Return whether an entry that is named like a manifest's own key is likely the table's."""
    if "." in table:  # A patch of a feature that is off is not read, so nothing else would tell.
        return table != "patches.*" or normal_name(key) not in _RELATIONS or not value
    if table in ("tags", "redirects") and not key.islower():
        return True
    key = normal_name(key)
    if key in ("hooks", "first_map") and not re.fullmatch(r"\w[\w./-]*", str(value)):
        return True
    if table == "settings":
        items = value if isinstance(value, list) else [value]
        is_plain = not any(isinstance(each, dict) for each in items)
        return is_plain and (key not in _UNLIKELY_SETTINGS or value in ([], getattr(BLANK, key)))
    if table == "data":
        return isinstance(value, str) and re.fullmatch(r"[\w.]+:[\w.]+", value) is not None
    # These name settings, and are checked against them.
    return table in ("offers", "limits") and isinstance(value, str if table == "offers" else dict)


def declarations(table: Table, place: Place, prefix: str = "") -> dict[str, str]:
    """Return each declared name with its description. An unquoted `A.B` is as good as `"A.B"`."""
    found: dict[str, str] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            found |= declarations(value, place / key, f"{prefix}{key}.")
            continue
        try:
            name = check_tag(prefix + key)
        except DataError as error:
            raise (place / key).error(str(error)) from None
        found[name] = decode_as(str, value, place / key)
    return found


def files_in(files: Traversable, folder: str, endings: tuple[str, ...]) -> dict[str, Traversable]:
    """Return the files of one of a feature's folders by stem, in name order."""
    if not is_folder(holder := file_at(files, folder)):
        return {}
    found: dict[str, Traversable] = {}
    for file in listing(holder):
        if file.name.lower().endswith(endings) and not file.name.startswith("."):
            stem = normal_name(file.name.rpartition(".")[0])
            if stem in found:
                raise DataError(
                    f"{files.name}/{folder} holds both {found[stem].name} and {file.name}, "
                    f'which would both be known as "{stem}". Rename one.'
                )
            found[stem] = file
    return found


def data_files_in(
    files: Traversable, folder: str, endings: tuple[str, ...]
) -> dict[str, Traversable]:
    """Like `files_in`, with those of its subfolders, such as "rare/sabre"."""
    found, holder = files_in(files, folder, endings), file_at(files, folder)
    paths = (path for path, _ in walk(holder)) if is_folder(holder) else ()
    for inner in dict.fromkeys(path.rpartition("/")[0] for path in paths if "/" in path):
        listed = files_in(files, f"{folder}/{inner}", endings)
        found |= {f"{normal_name(inner)}/{stem}": file for stem, file in listed.items()}
    return found


def maps_in(files: Traversable, folder: str, endings: tuple[str, ...]) -> list[str]:
    """Return the names of the maps to offer, such as "harbour" and "coast/harbour"."""
    names = dict.fromkeys(files_in(files, folder, endings))
    holder = file_at(files, folder)
    for path in (normal_name(path) for path, _ in walk(holder)) if is_folder(holder) else ():
        # In a subfolder, a JSON file is more often a tileset than a map.
        if "/" in path and path.endswith(endings) and not path.endswith(".json"):
            names[path.rpartition(".")[0]] = None
    # A folder that is named after a map holds that map's levels.
    return [
        name for name in names if names.keys().isdisjoint(map(str, PurePosixPath(name).parents))
    ]


def _check_state(rules: StateRules, place: Place) -> None:
    if not 1 <= rules.version <= _MOST_STATE_VERSIONS:
        raise (place / "version").error(f"it is from 1 to {_MOST_STATE_VERSIONS:,}.")
    if rules.version > 1 and not rules.migrate:
        raise place.error('a `version` above 1 needs `migrate = "module:function"`.')
    rules.renames = declarations(rules.renames, place / "renames")
    for old, new in rules.renames.items():
        if not all(each.isidentifier() for each in f"{old}.{new}".split(".")):
            raise (place / "renames" / old).error('write `Old = "New"`, or "Class.field" for both.')


def _check_limits(manifest: Manifest, place: Place) -> None:
    manifest.limits = respelled(manifest.limits, manifest.settings, place / "limits")
    for key, limit in manifest.limits.items():
        _check_fit(limit, key, manifest.settings, place / "limits" / key)
    manifest.offers = respelled(manifest.offers, manifest.settings, place / "offers")
    for key, offer in manifest.offers.items():
        ends = Limit() if isinstance(offer, str) else Limit(offer.min, offer.max)
        _check_fit(ends, key, manifest.settings, place / "offers" / key)


def _check_fit(limit: Limit, key: str, settings: Table, place: Place) -> None:
    if key not in settings:
        advice = did_you_mean(key, settings) or place.slip_advice
        raise place.error(f"there is no such setting.{advice}")
    default = settings[key]
    for item in default if isinstance(default, tuple) else (default,):
        if isinstance(item, str | bool) and limit != Limit(names=limit.names):
            raise place.error(f"`min` and `max` are for numbers, and the default is {item!r}.")
        if limit.names and not isinstance(item, str):
            raise place.error(f"`names` is for text, and the default is {item!r}.")
        if not isinstance(item, str) and not limit.min <= item <= limit.max:
            raise place.error(f"the default, {item!r}, is outside these limits.")


def _is_version(text: str) -> bool:
    from packaging.version import VERSION_PATTERN

    return re.fullmatch(VERSION_PATTERN, text.strip(), re.VERBOSE | re.IGNORECASE) is not None


def _is_specifier(text: str) -> bool:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        return False
    return True
