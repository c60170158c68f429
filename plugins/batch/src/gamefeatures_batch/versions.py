"""What a game's course may depend on, besides its features."""

import importlib.metadata
import platform
import sys
from pathlib import Path


def core_version() -> str:
    try:
        return importlib.metadata.version("gamefeatures-core")
    except importlib.metadata.PackageNotFoundError:  # A frozen program may have no metadata.
        return "unknown"


def this_platform() -> str:
    python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    return f"gamefeatures {core_version()}, {python}, {sys.platform} {platform.machine()}"


def installed_versions() -> list[str]:
    """Return each installed distribution's name and version, as its metadata's folder has them."""
    return sorted(each.name for folder in sys.path for each in Path(folder).glob("*.dist-info"))
