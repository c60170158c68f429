"""The options of a game URL, as overrides of settings."""

from collections.abc import Collection, Mapping
from itertools import takewhile

from gamefeatures.basics.decode import Place
from gamefeatures.basics.errors import DataError, did_you_mean
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.patches import SETTINGS, Patch, parse_setting
from gamefeatures.basics.urls import AFTER_PASSWORD, is_password
from gamefeatures.features.feature import Feature
from gamefeatures.features.subsystem import FeatureSubsystem

EXPERIENCE = "experience"
PLAYER_NAME = "name"

_URL = Place("the URL")


def option_patches(
    features: FeatureSubsystem,
    options: Mapping[str, str],
    enabled: Collection[Feature],
    typed: Collection[str],
) -> list[Patch]:
    """Return the settings that options set. One that was not `typed` is dropped if it fits none."""
    patches = []
    quotable = set(takewhile(lambda option: not is_password(option), options))
    for option, text in options.items():
        if option in (EXPERIENCE, PLAYER_NAME, *features._providers("url_options")):
            continue
        try:
            feature, key = _setting(features, option, enabled)
            values = {key: parse_setting(feature._manifest.settings[key], text)}
            patches.append(features._library.patch(f"{feature.name}/{SETTINGS}", values, _URL))
        except DataError:
            if option not in typed:
                continue
            if option in quotable or is_password(option):
                raise
            raise _URL.error(
                f"an option after the password is unknown or has a bad value. {AFTER_PASSWORD} "
                "With the password last, this error names the option."
            ) from None
    return patches


def _setting(
    features: FeatureSubsystem, option: str, enabled: Collection[Feature]
) -> tuple[Feature, str]:
    name, _, wanted = normal_name(option).rpartition(".")
    holders = [each for each in features._catalog.registered() if each.name == name]
    found = [
        (feature, key)
        for feature in (holders if name else enabled)
        for key in feature._manifest.settings
        if normal_name(key) == wanted
    ]
    if len(found) > 1:
        choices = " or ".join(f"{feature.name}.{key}" for feature, key in found)
        raise _URL.error(f'several features have the setting "{option}". Write {choices}.')
    if not found:
        known = [
            f"{feature.name}.{key}" if name else key
            for feature in (*enabled, *holders)
            for key in feature._manifest.settings
        ]
        hint = did_you_mean(
            option, [*known, EXPERIENCE, PLAYER_NAME, *features._providers("url_options")]
        )
        raise _URL.error(f'no enabled feature knows the option "{option}".{hint}')
    return found[0]
