"""Who made a feature, and on what terms."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from gamefeatures.kernel.discovery.manifest import Manifest
from gamefeatures.kernel.discovery.sources import BAD_METADATA, Source


@dataclass(frozen=True)
class Credits:
    """Who made a feature, where it lives, and its licence."""

    authors: tuple[str, ...] = ()
    """The authors' names, or their addresses where no name is given."""
    homepage: str = ""
    """The URL of its web page. Empty if unknown."""
    license: str = ""
    """The name of its licence, such as "MIT". Empty if unknown."""


def credits_of(manifest: Manifest, source: Source) -> Credits:
    """Return the manifest's credits. Its distribution's metadata fills in what it lacks."""
    packaged = Credits()
    with contextlib.suppress(*BAD_METADATA):
        packaged = _from_metadata(source)
    return Credits(
        manifest.authors or packaged.authors,
        manifest.homepage or packaged.homepage,
        manifest.license or packaged.license,
    )


def _from_metadata(source: Source) -> Credits:
    from email.utils import getaddresses

    if source.distribution is None or not (metadata := source.distribution.metadata):
        return Credits()
    names = [each.strip() for each in metadata.get("Author", "").split(",")]
    names += [name or address for name, address in getaddresses([metadata.get("Author-email", "")])]
    links = (each.partition(",") for each in metadata.get_all("Project-URL", []))
    homes = (url.strip() for label, _, url in links if label.lower().startswith("home"))
    terms = metadata.get("License-Expression") or metadata.get("License", "")
    return Credits(
        tuple(dict.fromkeys(filter(None, names))),
        next(homes, metadata.get("Home-page", "")),
        terms.strip().partition("\n")[0],  # The older field may hold the licence's whole text.
    )
