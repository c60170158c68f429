"""Finds the files and maps that a feature's data names, and that are not there."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError, did_you_mean
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import file_at, is_file, walk
from gamefeatures.kernel.data.decode import Place
from gamefeatures.kernel.discovery.media import MEDIA_ENDINGS
from gamefeatures.maps.finding import installed_map

_MAP_URL = re.compile(r"(/([\w-]+)/[\w/ -]+)(?:[?#].*)?")


def check_file(features: FeatureRegistry, name: str) -> None:
    """Raise unless `name` is empty, or the `feature/path` of a file."""
    owner, _, path = name.replace("\\", "/").partition("/")
    if owner in features:
        if not is_file(file_at(files := features[owner].files, path)):
            present = (f"{owner}/{each}" for each, _ in walk(files))
            raise DataError(f'there is no file "{name}".{did_you_mean(name, present)}')
    elif name and normal_name(owner) not in absent_optional(features):
        raise DataError(
            f'"{name}" does not start with the name of an installed feature. Write "feature/path".'
        )


def check_file_at(features: FeatureRegistry, name: str, place: Place) -> None:
    try:
        check_file(features, name)
    except DataError as error:
        raise place.error(str(error)) from None


def check_replacement(
    features: FeatureRegistry, feature: str, target: str, source: str, place: Place
) -> None:
    """Raise unless both files of an entry of `[replaces]` are there."""
    owner, _, path = target.partition("/")
    try:
        check_file(features, f"{feature}/{source}")
        if not (owner in features and path in features[owner].manifest.provides.media):
            check_file(features, target)
    except DataError as error:
        raise place.error(str(error)) from None


def absent_optional(features: FeatureRegistry) -> set[str]:
    optional = (need for each in features.catalog.registered() for need in each.manifest.optional)
    return {each.name for each in optional if each.name not in features}


def texts_in(value: object, place: Place) -> Iterator[tuple[str, Place]]:
    if isinstance(value, str):
        yield value, place
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(item, place / key)


def check_text(features: FeatureRegistry, text: str, place: Place) -> None:
    """Check text that looks like a file or map of an installed feature, whatever its type."""
    owner, slash, _ = text.replace("\\", "/").partition("/")
    try:
        if slash and owner in features and text.lower().endswith(MEDIA_ENDINGS):
            check_file(features, text)
        elif (url := _MAP_URL.fullmatch(text)) and url[2] in features:
            installed_map(features, url[1])
    except DataError as error:
        raise place.error(str(error)) from None
