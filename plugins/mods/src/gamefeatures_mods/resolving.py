"""Has uv choose versions.

uv takes each name from the first index that has it. So the first index is one that is written here,
with the wheels of each name whose source is settled: the game's own distributions, and the mods
that are installed. The last is an empty one, in the place of uv's default.
"""

import html
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import tomlkit
from packaging.utils import canonicalize_name
from packaging.version import Version
from uv import find_uv_bin

from gamefeatures_mods.indexes import Index, Wheel, without_secrets
from gamefeatures_mods.progress import ModsError, Watch

_PIN = re.compile(r"^([\w.-]+)==(\S+)(?: +# via (.*))?", re.MULTILINE)


class UnresolvedError(ModsError):
    """uv found no set of versions. The message is uv's own."""


@dataclass(frozen=True)
class Chosen:
    """A version that uv chose, and the names of those that need it."""

    version: Version
    needed_by: tuple[str, ...]


def resolve(
    requirements: Iterable[str],
    settled: Mapping[str, Sequence[Wheel]],
    indexes: Sequence[Index],
    preferred: Mapping[str, str],
    scratch: Path,
    watch: Watch,
) -> dict[str, Chosen]:
    """Choose among `settled` for its names, and from the first of `indexes` for any other."""
    work = Path(tempfile.mkdtemp(dir=scratch))
    first = _write_page(work / "settled.html", chain(*settled.values())).as_uri()
    tables = [{"name": "settled", "url": first, "format": "flat"}]
    environment = _environment()
    for at, each in enumerate(indexes, 1):
        url = _write_index(work / str(at), each.in_folder) if each.folder else each.url
        tables.append({"name": f"n{at}", "url": url})
        if each.login:
            user, _, password = each.login.partition(":")
            environment[f"UV_INDEX_N{at}_USERNAME"] = user
            environment[f"UV_INDEX_N{at}_PASSWORD"] = password
    default = {"url": _write_index(work / "empty", {}), "default": True}
    texts = {
        "uv.toml": tomlkit.dumps({"index": [*tables, default]}),
        "wanted.in": "\n".join(requirements),
        "chosen.txt": "".join(f"{name}=={version}\n" for name, version in preferred.items()),
    }
    for name, text in texts.items():
        (work / name).write_text(text, "utf-8")
    command = [find_uv_bin(), "pip", "compile", "wanted.in", "--output-file=chosen.txt", "--quiet"]
    command += ["--config-file=uv.toml", f"--cache-dir={scratch / 'uv'}"]
    command += ["--system-certs"] * any(each.url for each in indexes)  # They are slow to read.
    command += ["--index-strategy=first-index", "--only-binary=:all:", "--no-sources"]
    command += [f"--python={sys.executable}", "--no-python-downloads"]
    command += ["--no-header", "--annotation-style=line", "--color=never"]
    _run(command, work, environment, watch)
    return {
        canonicalize_name(name): Chosen(Version(version), tuple(via.split(", ")))
        for name, version, via in _PIN.findall((work / "chosen.txt").read_text("utf-8"))
    }


def _write_index(folder: Path, wheels: Mapping[str, Sequence[Wheel]]) -> str:
    folder.mkdir()
    for name, listed in wheels.items():
        (folder / name).mkdir()
        _write_page(folder / name / "index.html", listed)
    return folder.as_uri()


def _write_page(file: Path, wheels: Iterable[Wheel]) -> Path:
    urls = (e.where.as_uri() if isinstance(e.where, Path) else e.where for e in wheels)
    links = "".join(f'<a href="{html.escape(url)}">wheel</a>\n' for url in urls)
    file.write_text(f"<html>{links}</html>", "utf-8")
    return file


def _environment() -> dict[str, str]:
    """The user's settings for uv could bring in an index that the player never chose."""
    kept = {key: value for key, value in os.environ.items() if not key.upper().startswith("UV_")}
    bypassed = kept.get("NO_PROXY") or kept.get("no_proxy") or ""
    return kept | {"NO_PROXY": f"localhost,127.0.0.0/8,::1,{bypassed}", "UV_HTTP_RETRIES": "1"}


def _run(command: list[str], folder: Path, environment: dict[str, str], watch: Watch) -> None:
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        try:
            while True:
                watch.tell("resolving")
                try:
                    said = process.communicate(timeout=0.1)[1].decode("utf-8", "replace")
                    break
                except subprocess.TimeoutExpired:
                    continue
        finally:
            process.kill()
    if process.returncode:
        said = without_secrets(said).partition("\nhint:")[0]
        raise UnresolvedError(" ".join(said.split()) or f"It ended with {process.returncode}.")
