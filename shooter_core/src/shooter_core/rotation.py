"""Which map comes next."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gamefeatures import GameUrl, normal_name

# A `#` that a folder or a file's ending follows is part of a path.
_ENTRY = re.compile(r"(?P<map>[^?]*?)(?P<options>\?[^#]*)?(?P<start>#[^?./\\]*)?")


def next_url(rotation: Sequence[str], map_id: str, experience: str) -> str:
    """Return the entry after the first that names this map and no other mode; else the first."""
    entries = [_parts(url) for url in rotation]
    playing = (
        index
        for index, (place, options, _) in enumerate(entries)
        if _names(place, map_id)
        and _names(GameUrl.parse(options).options.get("experience", experience), experience)
    )
    place, options, start = entries[(next(playing, -1) + 1) % len(entries)]
    # The mode stays, unless the entry's own options, which come later, name another.
    return f"{place}?experience={experience}{options}{start}"


def _parts(url: str) -> tuple[str, str, str]:
    found = _ENTRY.fullmatch(url.strip())
    return (found["map"], found["options"] or "", found["start"] or "") if found else (url, "", "")


def _names(written: str, full_id: str) -> bool:
    """Return whether an id or a path, which may be written short, is this one."""
    short, full = (
        "/" + normal_name(each).replace("\\", "/").removeprefix("./").strip("/")
        for each in (written, full_id)
    )
    return full.endswith(short)
