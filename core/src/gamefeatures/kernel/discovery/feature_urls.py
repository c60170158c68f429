"""Feature URLs: which kind one is."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.discovery.manifest import FEATURE_NAME
from gamefeatures.kernel.discovery.sources import Source

FeatureUrl = str | os.PathLike[str]
Locate = Callable[[FeatureUrl, Path, bool], list[Source]]
"""Follows a path or URL from a folder, and is told whether it may download."""

BUILT_IN_SCHEMES = ("", "file", "http", "https")

# One letter before the colon is a Windows drive.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):")


def named_feature(url: FeatureUrl) -> str | None:
    """Return the name in `stamina` or `feature:stamina`, or None for any other kind of URL."""
    if not isinstance(url, str):
        return None
    name = url.removeprefix("feature:")
    return normal_name(name) if name != url or FEATURE_NAME.fullmatch(name) else None


def scheme_of(url: FeatureUrl) -> str:
    found = _SCHEME.match(url) if isinstance(url, str) else None
    return found[1].lower() if found else ""
