"""Takes the maker's folders out of what was compiled on their machine, such as Python."""

import os
import re
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from gamefeatures_bundle.making.distributions import Files


def mask_binaries(files: Iterable[Path]) -> None:
    """Overwrite their names in compiled files, with as many bytes."""
    masks = _masks()
    for file in files:
        masked = data = file.read_bytes()
        for folder, mask in masks.items():
            masked = masked.replace(folder, mask)
        if masked != data:
            file.chmod(0o755)
            file.write_bytes(masked)


def build_settings() -> Files:
    """Return the module that `sysconfig` reads, without its paths. Windows has none."""
    sysconfig.get_config_vars()
    path = re.compile(r"(?<![\w.$)}])(-[IL])?/[^\s'\":,]+")
    files: Files = {}
    for name, module in [*sys.modules.items()]:
        if name.startswith("_sysconfigdata"):
            values = {
                key: path.sub(r"\1/nowhere", _masked(value)) if isinstance(value, str) else value
                for key, value in module.build_time_vars.items()
            }
            files[f"{name}.py"] = f"build_time_vars = {values!r}\n".encode()
    return files


def _masked(text: str) -> str:
    for folder, mask in _masks().items():  # A path with a space in it would be cut short.
        text = text.replace(os.fsdecode(folder), os.fsdecode(mask))
    return text


def _masks() -> dict[bytes, bytes]:
    masks: dict[bytes, bytes] = {}
    for each in (sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix), Path.home()):
        folder = Path(each)
        if os.name == "posix" and folder.parent not in (Path("/"), Path("/usr")):
            # The last name stays: a linker may use its end as another string, such as a version.
            last = b"" if folder == Path.home() else os.fsencode(f"/{folder.name}")
            masks[bytes(folder)] = b"/".ljust(len(bytes(folder)) - len(last), b"_") + last
    return masks
