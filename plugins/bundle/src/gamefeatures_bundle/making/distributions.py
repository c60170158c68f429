"""The distributions that a bundle holds, each as the files that an installer would have put down.

They are copied whole and not frozen, so that a later mod finds every module and all metadata.
"""

import ast
import contextlib
import importlib.metadata
import importlib.util
import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gamefeatures import Feature, GameFeaturesError, normal_name
from gamefeatures.modding import Source, source_of
from gamefeatures_bundle.making.strays import is_stray, is_stray_folder, own_files

Files = dict[str, Path | bytes]
"""By its path in the bundle, each file or its content."""

LICENCE_FILE = re.compile(
    r"(?!.*(key|\.(py[ci]?|toml|json|csv)$))(licen[cs]e|copying|copyright|notice|l?gpl)([._-].*)?",
    re.IGNORECASE,
)
_FEATURES = "gamefeatures.features"
_ITSELF = "gamefeatures-bundle"


@dataclass
class Bundled:
    """A distribution as a bundle has it."""

    name: str
    version: str
    licence: str
    """As its metadata states it."""
    is_local: bool
    """Whether it comes from a folder or a file, and so may be the maker's own work."""
    is_portable: bool
    """Whether it brings the shared libraries that it needs, as a published wheel does."""
    files: Files = field(default_factory=dict)


def features_needed_by(feature: Feature) -> set[str]:
    """Return the features of the distributions that this one's distribution names."""
    holder = source_of(feature).distribution
    found = set()
    for each in _requirements(holder, ()) if holder else ():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found |= _features_in(importlib.metadata.distribution(each.name))
    return found


def imported_by(files: Iterable[Path], own: Collection[str]) -> set[str]:
    """Return the installed distributions that code imports. A loose folder has no list of them."""
    modules = set()
    for file in files:
        with contextlib.suppress(SyntaxError, ValueError):  # It cannot be imported, then.
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    modules |= {each.name.partition(".")[0] for each in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    modules.add(node.module.partition(".")[0])
    holders = importlib.metadata.packages_distributions() if modules else {}
    return {name for module in modules - {*own} for name in holders.get(module, ())}


def distributions_for(features: Collection[Feature], libraries: Iterable[str]) -> list[Bundled]:
    """Return the distributions of these features and libraries, with all that they depend on."""
    sources = [source_of(each) for each in features]
    loose = {
        canonicalize_name(e.distribution.name): e
        for e in sources
        if e.distribution and not e.installed
    }
    holders = {each.name: each.distribution for each in sources}
    held_by = {name: canonicalize_name(each.name) for name, each in holders.items() if each}
    waiting = [(Requirement(e), "The game") for e in (_ITSELF, *held_by.values(), *libraries)]
    found: dict[str, Bundled] = {}
    seen = set()
    while waiting:
        wanted, by = waiting.pop()
        key = canonicalize_name(wanted.name)
        if (key, *wanted.extras) in seen:
            continue
        seen.add((key, *wanted.extras))
        distribution = loose[key].distribution if key in loose else _installed(wanted.name, by)
        kept = [each for each in sources if held_by.get(each.name) == key]
        if _features_in(distribution) and not kept and key != _ITSELF:
            continue
        found[key] = found.get(key) or _bundled(distribution, kept)
        waiting += [(each, wanted.name) for each in _requirements(distribution, wanted.extras)]
    return [found[key] for key in sorted(found)]


def _installed(name: str, needed_by: str) -> importlib.metadata.Distribution:
    try:
        return importlib.metadata.distribution(name)
    except importlib.metadata.PackageNotFoundError:
        raise GameFeaturesError(f'{needed_by} needs "{name}", which is not installed.') from None


def _requirements(distribution: Any, extras: Collection[str]) -> Iterator[Requirement]:
    for each in map(Requirement, distribution.requires or ()):
        if not each.marker or any(each.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield each


def _features_in(distribution: Any) -> set[str]:
    return {normal_name(each.name) for each in distribution.entry_points.select(group=_FEATURES)}


def _bundled(distribution: Any, kept: list[Source]) -> Bundled:
    metadata, origin = distribution.metadata, distribution.read_text("direct_url.json")
    stated = [each for each in metadata.get_all("Classifier", ()) if each.startswith("License")]
    licence = metadata.get("License-Expression") or metadata.get("License") or "; ".join(stated)
    is_loose = any(each.distribution and not each.installed for each in kept)
    is_conda = "conda" in (distribution.read_text("INSTALLER") or "")
    is_portable = not is_conda and "-linux_" not in (distribution.read_text("WHEEL") or "")
    is_local = bool(origin or is_loose)
    found = Bundled(distribution.name, distribution.version, licence, is_local, is_portable)
    info = f"{canonicalize_name(found.name).replace('-', '_')}-{found.version}.dist-info"
    if is_loose:
        places = dict(kept[0].packages)
    elif json.loads(origin or "{}").get("dir_info", {}).get("editable"):
        places = _editable_packages(distribution)
    else:
        places = {}
        found.files |= _recorded(distribution, found.is_local or bool(kept))
        if not found.files and distribution.files is None:
            raise GameFeaturesError(f"{found.name} has no list of its files. Install it with pip.")
    for name, place in places.items():
        at = PurePosixPath(*name.split(".")[:-1], place.name)
        found.files |= own_files(place, str(at))
    _drop_other_features(found, kept)
    found.files |= {
        f"{info}/{path}": each for path, each in _metadata(distribution, kept, is_local)
    }
    listed = [*found.files, f"{info}/RECORD"]
    found.files[listed[-1]] = "".join(f'"{each}",,\n' for each in listed).encode()
    return found


def _recorded(distribution: Any, is_own: bool) -> Iterator[tuple[str, Path]]:
    for each in distribution.files or ():
        path, file = PurePosixPath(each), Path(each.locate())
        # A script starts with the path of the maker's Python.
        is_outside = path.is_absolute() or path.parts[0] in ("..", "bin", "Scripts")
        if is_outside or path.parts[0].endswith("-info") or path.suffix == ".pyc":
            continue
        # Some libraries import a private module from among their tests.
        is_test = "tests" in path.parts and not re.fullmatch(r"_[a-z]\w*\.py", path.name)
        # A dot starts the name of the folder in which some wheels keep their shared libraries.
        is_unwanted = is_own and ".libs" not in path.parts and is_stray(path, file)
        if file.is_file() and not (is_unwanted if is_own else is_test):
            yield str(path), file
    if distribution.name == "uv":  # Its program is a script, which it also looks for here.
        program = Path(importlib.import_module("uv").find_uv_bin())
        yield f"bin/{program.name}", program


def _editable_packages(distribution: Any) -> dict[str, Path]:
    """Its list of files has only a pointer to the folder that its packages are in."""
    names = {*(distribution.read_text("top_level.txt") or "").split()}
    names |= {e.module.partition(".")[0] for e in distribution.entry_points.select(group=_FEATURES)}
    names.add(normal_name(distribution.name))
    found: dict[str, Path] = {}
    pointers = (each for each in distribution.files or () if each.suffix == ".pth")
    for line in (line for each in pointers for line in each.read_text().splitlines()):
        if (root := Path(line)).is_absolute() and root.is_dir():
            # Beside a pyproject.toml, most of what could be imported is not the package's.
            is_flat = any((root / each).exists() for each in ("pyproject.toml", "setup.py"))
            for each in root.iterdir():
                is_code = each.stem.isidentifier() and each.suffix == (
                    "" if each.is_dir() else ".py"
                )
                is_package = each.stem in names or not is_flat
                if is_code and is_package and not is_stray_folder(each):
                    found[each.stem] = each
    for name in names - found.keys():
        if spec := importlib.util.find_spec(name):
            found[name] = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
    return found


def _drop_other_features(found: Bundled, kept: list[Source]) -> None:
    ours = tuple(each.package.replace(".", "/") + "/" for each in kept)
    held = (e.removesuffix("feature.toml") for e in found.files if e.endswith("/feature.toml"))
    others = [e for e in held if not (e.startswith(ours) or any(o.startswith(e) for o in ours))]
    dropped = tuple(others) if kept else ("gamefeatures_bundle/making/",)
    found.files = {path: each for path, each in found.files.items() if not path.startswith(dropped)}


def _metadata(
    distribution: Any, kept: list[Source], is_local: bool
) -> Iterator[tuple[str, Path | bytes]]:
    """Yield what belongs in `.dist-info`. An installer's own files there hold the maker's paths."""
    text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO")
    text = text if text.startswith("Metadata-Version") else f"Metadata-Version: 2.1\n{text}"
    if is_local:  # The rest is the maker's README.
        text = text.partition("\n\n")[0] + "\n"
    yield "METADATA", re.sub(r"(?m)^(Requires-Dist: [^@\n]+?) *@ *\S+", r"\1", text).encode()
    groups = {_FEATURES: [f"{each.name} = {each.package}\n" for each in kept]}
    for each in distribution.entry_points:
        if each.group != _FEATURES:
            groups.setdefault(each.group, []).append(f"{each.name} = {each.value}\n")
    sections = (f"[{group}]\n{''.join(lines)}" for group, lines in groups.items() if lines)
    if entries := "\n".join(sections):
        yield "entry_points.txt", entries.encode()
    for each in distribution.files or ():
        top, *inside = each.parts
        is_wanted = inside and (inside[0] in ("licenses", "sboms", "WHEEL", "top_level.txt"))
        if top.endswith("-info") and (is_wanted or LICENCE_FILE.fullmatch(each.name)):
            yield "/".join(inside), Path(each.locate())
