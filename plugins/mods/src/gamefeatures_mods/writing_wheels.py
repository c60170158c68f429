"""Writes wheels: of a loose mod, for a pack; and empty ones, which stand for others before uv."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Mapping

from packaging.version import Version

from gamefeatures_mods.game_distributions import ENTRY_POINTS


def wheel_of(
    name: str,
    version: str,
    files: Mapping[str, bytes],
    requires: Iterable[str] = (),
    feature: tuple[str, str] | None = None,
) -> tuple[str, bytes]:
    """Return a wheel's file name and bytes. `feature` is the name and package of one in it."""
    stem, requires = f"{name.replace('-', '_')}-{Version(version)}", list(requires)
    extras = {extra for each in requires for extra in re.findall(r"extra == .([\w.-]+)", each)}
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Provides-Extra: {each}" for each in sorted(extras)]
    lines += [f"Requires-Dist: {each}" for each in requires]
    info = {
        "METADATA": "\n".join([*lines, ""]),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if feature:
        info["entry_points.txt"] = f"[{ENTRY_POINTS}]\n{' = '.join(feature)}\n"
    members = {**files, **{f"{stem}.dist-info/{key}": text.encode() for key, text in info.items()}}
    record = f"{stem}.dist-info/RECORD"
    members[record] = "".join([*map(_row, members, members.values()), f"{record},,\n"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in members.items():  # With a ZipInfo's fixed date, the hash is always one.
            archive.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED if files else None)
    return f"{stem}-py3-none-any.whl", buffer.getvalue()


def _row(path: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    quoted = path.replace('"', '""')
    return f'"{quoted}",sha256={digest},{len(data)}\n'
