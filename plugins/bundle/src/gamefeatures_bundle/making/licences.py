"""Collects the licence of everything in a bundle, and lists them."""

import importlib.metadata
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from gamefeatures_bundle.making.contents import Contents
from gamefeatures_bundle.making.distributions import LICENCE_FILE, Files

_Part = tuple[str, str, Files]
"""A folder's name, what the index says of it, and its licence files."""
_WITHIN = Path(__file__).with_name("licences_within")
"""By the name of a distribution, of Python or of a library's package, the texts that it lacks."""


def licences_of(contents: Contents, binaries: Mapping[str, Path]) -> tuple[Files, list[str]]:
    """Return the files of the licences' folder, and the parts for which no text was found."""
    freezer = importlib.metadata.distribution("pyinstaller")
    its_own = (Path(str(e.locate())) for e in freezer.files or () if LICENCE_FILE.fullmatch(e.name))
    parts: list[_Part] = [
        ("Python", platform.python_version(), _named(_pythons()) | _within("Python")),
        ("PyInstaller", f"{freezer.version}, for the program's start", _named(its_own)),
    ]
    if contents.own_licences:
        parts.insert(0, ("game", contents.title, _named(contents.own_licences)))
    for each in contents.distributions:
        texts = {
            re.sub(r".*-info/(licenses/)?", "", path): file
            for path, file in each.files.items()
            if "-info/licenses/" in path or LICENCE_FILE.fullmatch(PurePosixPath(path).name)
        }
        if "\n" in each.licence and not texts:
            texts = {"LICENSE": each.licence.encode()}
        texts |= _within(each.name)
        stated = each.licence.partition("\n")[0]
        if texts or stated or not each.is_local:  # The maker's own work needs none.
            about = f"{each.version}, {stated}".strip(", ")
            parts.append((each.name, about + _built_in(each.files), texts))
    parts += _shared_libraries(binaries)
    files: Files = {f"{name}/{path}": e for name, _, texts in parts for path, e in texts.items()}
    lines = [f"{name}: {about}{'' if texts else ' (no text)'}\n" for name, about, texts in parts]
    heading = f"{contents.title} holds these. Each one's licence is in the folder of its name.\n\n"
    files["README.txt"] = "".join([heading, *lines]).encode()
    return files, [name for name, _, texts in parts if not texts]


def _built_in(paths: Iterable[str]) -> str:
    """A wheel may bring others' libraries, and not all wheels bring their licences too."""
    found = (re.search(r"([^/]+?)(-[0-9a-f]{8}.*|\.dll)$", each) for each in paths)
    names = sorted({each[1] for each in found if each and re.search(r"\.(so|dll)", each[0])})
    return f". It brings {', '.join(names)}" if names else ""


def _within(name: str) -> Files:
    return {f"libraries/{path}": file for path, file in _under(_WITHIN / name).items()}


def _under(folder: Path) -> Files:
    return {e.relative_to(folder).as_posix(): e for e in folder.rglob("*") if e.is_file()}


def _named(files: Iterable[Path]) -> Files:
    return {each.name: each for each in files if each.is_file()}


def _pythons() -> Iterator[Path]:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        yield from Path(folder).glob("LICENSE*")


def _shared_libraries(binaries: Mapping[str, Path]) -> Iterator[_Part]:
    """Ask whatever installed each library. One that came with Python is under its licence file."""
    conda, packages = dict(_conda_files()), dict[str, tuple[list[str], Files]]()
    libraries = {to: e for to, e in binaries.items() if re.search(r"(?i)^[^/\\]*\.(so|dll)", to)}
    system = _system_packages([each for each in libraries.values() if each.resolve() not in conda])
    for to, file in sorted(libraries.items()):
        if found := conda.get(file.resolve()) or system.get(file):
            packages.setdefault(found[0], ([], found[1]))[0].append(to)
        elif not file.resolve().is_relative_to(Path(sys.base_prefix).resolve()):
            packages[to] = [to], {}
    for name, (held, texts) in packages.items():
        yield f"libraries/{name}", ", ".join(held), texts or _under(_WITHIN / name)


def _conda_files() -> Iterator[tuple[Path, tuple[str, Files]]]:
    for record in Path(sys.base_prefix, "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        folder = Path(package.get("extracted_package_dir") or record, "info", "licenses")
        found = package["name"], _under(folder)
        for path in package.get("files", ()):
            if ".so" in path or path.endswith(".dll"):
                yield Path(sys.base_prefix, path).resolve(), found


def _system_packages(libraries: list[Path]) -> dict[Path, tuple[str, Files]]:
    found: dict[Path, tuple[str, Files]] = {}
    if libraries and shutil.which("dpkg-query"):
        # By name, since /lib and /usr/lib are one folder, of which it knows only one spelling.
        names = {each.resolve().name: each for each in libraries}
        for line in _ask("dpkg-query", "--search", *(f"*/{each}" for each in names)):
            package, file = line.partition(":")[0], Path(line.rpartition(": ")[2])
            notice = Path("/usr/share/doc", package, "copyright")
            if file.name in names and file.resolve() == names[file.name].resolve():
                text = notice.read_text("utf-8", "replace") if notice.is_file() else ""
                cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text)
                found[names[file.name]] = package, _named([notice, *map(Path, cited)])
        return found
    for each in libraries if os.name == "posix" else ():
        rpm = _ask("rpm", "--query", "--file", "--queryformat=%{NAME}", str(each))
        for package in rpm or _ask("pacman", "--query", "--owns", "--quiet", str(each)):
            found[each] = package, _named(Path("/usr/share/licenses", package).glob("*"))
    return found


def _ask(*command: str) -> list[str]:
    if not shutil.which(command[0]):
        return []
    answer = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    return [line for line in answer.splitlines() if "not owned" not in line]
