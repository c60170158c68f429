"""Follows a feature's path or URL to its files."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.paths import cache_folder, local_file
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl, scheme_of
from gamefeatures.kernel.discovery.sources import GoneError, Source
from gamefeatures.packages.loose import folder_sources, wheel_sources


def locate(url: FeatureUrl, base: Path, may_download: bool, cache: Path | None) -> list[Source]:
    """Follow a path or URL, changing no engine. A forbidden download leads to no source."""
    scheme, text = scheme_of(url), os.fspath(url)
    if not text:
        raise DataError("A feature's name or URL cannot be empty.")
    try:
        if not scheme:
            return _local(base / Path(text).expanduser(), cache, None)
        # These pull in urllib and ssl, which most games never need.
        from urllib.request import url2pathname

        from gamefeatures.packages import wheels

        parts = urlsplit(text)
        if scheme != "file":
            root = wheels.remote_wheel(
                text, cache_folder(cache) / "wheels", may_download=may_download
            )
            return wheel_sources(root, text.partition("#")[0]) if root else []
        if parts.netloc not in ("", "localhost"):
            raise ValueError("a file: URL cannot name another machine")
        # Python 3.11's url2pathname reads UTF-8 whatever the file system's encoding is.
        on_windows = os.name == "nt"
        path = url2pathname(parts.path) if on_windows else os.fsdecode(unquote_to_bytes(parts.path))
        return _local(base / path, cache, wheels.expected_digest(text))
    except (ValueError, OSError, RuntimeError) as error:
        raise DataError(f"{text!r} is not a usable feature URL: {error}.") from None


def _local(path: Path, cache: Path | None, digest: str | None) -> list[Source]:
    typed = local_file(path)
    if (path := typed.resolve()).is_dir():
        return folder_sources(path, path.name if typed.name in ("", "..") else typed.name)
    if not path.exists():
        raise GoneError(f"There is no feature at {path}: no such file or folder.")
    if ".whl" not in (path.suffix.lower(), typed.suffix.lower()):
        raise DataError(f"{path} is not a feature. Name its folder, or a wheel.")
    from gamefeatures.packages import wheels

    return wheel_sources(
        wheels.unpack_wheel(path, cache_folder(cache) / "wheels", digest), str(path)
    )
