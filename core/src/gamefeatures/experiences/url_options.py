"""The options of a game URL, as overrides of settings."""

from collections.abc import Collection, Mapping
from itertools import takewhile

from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError, did_you_mean
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.data.decode import PASSWORD, Place
from gamefeatures.kernel.data.patches import SETTINGS, Patch, parse_setting
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.maps.urls import AFTER_PASSWORD, is_password

EXPERIENCE = "experience"
PLAYER_NAME = "name"

_URL = Place("the URL")


def option_patches(
    features: FeatureRegistry,
    options: Mapping[str, str],
    enabled: Collection[FeatureRecord],
    typed: Collection[str],
) -> list[Patch]:
    """Return the settings that options set. One that was not `typed` is dropped if it fits none."""
    patches = []
    quotable = set(takewhile(lambda option: not is_password(option), options))
    for option, text in options.items():
        if option in (EXPERIENCE, PLAYER_NAME, *features.providers("url_options")):
            continue
        try:
            feature, key = _setting(features, option, enabled)
            values = {key: parse_setting(feature.manifest.settings[key], text)}
            patches.append(features.library.patch(f"{feature.name}/{SETTINGS}", values, _URL))
        except DataError:
            if option not in typed:
                continue
            if PASSWORD in f"{option}={text}".casefold() and not is_password(option):
                raise _URL.error(
                    "an option with a password in it is bad. Split options by ? or &."
                ) from None
            if option in quotable or is_password(option):
                raise
            raise _URL.error(
                f"an option after the password is unknown or has a bad value. {AFTER_PASSWORD} "
                "With the password last, this error names the option."
            ) from None
    return patches


def _setting(
    features: FeatureRegistry, option: str, enabled: Collection[FeatureRecord]
) -> tuple[FeatureRecord, str]:
    name, _, wanted = normal_name(option).rpartition(".")
    holders = [features[name]] if features.library.is_registered(name) else []
    found = [
        (feature, key)
        for feature in (holders if name else enabled)
        for key in feature.manifest.settings
        if normal_name(key) == wanted
    ]
    if len(found) > 1:
        choices = " or ".join(f"{feature.name}.{key}" for feature, key in found)
        raise _URL.error(f'several features have the setting "{option}". Write {choices}.')
    if not found:
        known = [
            f"{feature.name}.{key}" if name else key
            for feature in (*enabled, *holders)
            for key in feature.manifest.settings
        ]
        hint = did_you_mean(
            option, [*known, EXPERIENCE, PLAYER_NAME, *features.providers("url_options")]
        )
        raise _URL.error(f'no enabled feature knows the option "{option}".{hint}')
    return found[0]
