"""Makes a pack of a project's mods, and has a planner follow someone else's."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from packaging.utils import canonicalize_name

from gamefeatures.modding import ModPlaces
from gamefeatures_mods.dropins import is_left_out
from gamefeatures_mods.explaining import ADD_AN_INDEX
from gamefeatures_mods.finding import all_candidates, newest
from gamefeatures_mods.indexes import Wheel, fit, name_and_version
from gamefeatures_mods.installed import MEND, Lock
from gamefeatures_mods.needs import Needs, version_of
from gamefeatures_mods.operations import parse_requirement, pin
from gamefeatures_mods.packs import FORMAT, Pack, Packed, PackFile
from gamefeatures_mods.planning import Planner
from gamefeatures_mods.progress import ModsError
from gamefeatures_mods.project_choices import Table
from gamefeatures_mods.store import Draft
from gamefeatures_mods.writing_wheels import wheel_of


@dataclass(frozen=True)
class Loose:
    """A mod of the drop-in folder."""

    name: str
    version: str
    folder: Path
    dropped: Path


@dataclass
class DropIns:
    """What a project uses of its drop-in folder."""

    versions: dict[str, str] = field(default_factory=dict)
    """Of each mod, broken or not."""
    mods: list[Loose] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    libraries: list[Path] = field(default_factory=list)


def drop_ins(places: ModPlaces, unusable: Collection[str]) -> DropIns:
    """Read the drop-in folder. `unusable` are the names that the engine has found fault with."""
    chosen, found = newest(all_candidates(places)), DropIns()
    needs = Needs(chosen.values())
    for name, candidate in sorted(chosen.items()):
        if candidate.is_locked:
            continue
        if name[0] == "/":
            found.libraries += [candidate.place] * (candidate.place.suffix == ".whl")
            continue
        version = found.versions[name] = version_of(candidate)
        if name in unusable or candidate.problem or needs.problem(candidate):
            found.broken.append(name)
        else:
            (files,) = (Path(str(each.files())) for each in candidate.sources if each.name == name)
            found.mods.append(Loose(name, version, files, candidate.place))
    return found


def pack_of(
    lock: Lock, dropped: DropIns, choices: Table, with_files: bool
) -> tuple[Pack, dict[str, bytes]]:
    """Return a pack, and the wheels to put in it."""
    wheels: dict[str, bytes] = {}
    packages, asked = {}, lock.packed | lock.wanted
    for name, each in lock.packages.items():
        extras = sorted(map(canonicalize_name, parse_requirement(asked.get(name, name)).extras))
        packages[name] = Packed(
            name=name,
            version=each.version,
            file=each.file,
            sha256=each.sha256,
            wanted=name in asked,
            extras=tuple(extras),
        )
        if with_files and not each.wheel.is_file():
            raise ModsError(f"The files of {name} are missing. {MEND}")
        wheels |= {each.file: each.wheel.read_bytes()} if with_files else {}
    others = chain(map(_dropped_wheel, dropped.libraries), map(_wheel_of_loose, dropped.mods))
    for file, data in others if with_files else ():
        name, version = name_and_version(file) or ("", "")
        wheels.pop(packages[name].file if name in packages else "", None)
        digest, wheels[file] = hashlib.sha256(data).hexdigest(), data
        packages[name] = Packed(
            name=name, version=str(version), file=file, sha256=digest, wanted=True
        )
    loose = {each.name: each.version for each in dropped.mods}
    return Pack(FORMAT, tuple(packages.values()), choices, loose), wheels


def follow(planner: Planner, file: PackFile, own: Iterable[Loose]) -> None:
    """Ask for exactly a pack's mods, in the place of the last pack's."""
    dropped = {each.name: each.version for each in own}
    have = {
        canonicalize_name(name)
        for name, version in file.pack.loose.items()
        if dropped.get(name) == version
    }
    planner.packed, lacking = {}, []
    for each in file.pack.packages:
        if each.name in planner.host or each.name in have:
            continue
        if each.wanted:
            planner.packed[each.name] = each.name + f"[{','.join(each.extras)}]" * bool(each.extras)
        old = planner.packages.get(each.name)
        if old and old.sha256 == each.sha256 and (old.wheel.exists() or not file.holds(each)):
            planner.held.add(each.name)
            continue
        try:
            pin(planner, _fetch(planner, file, each))
        except ModsError as error:
            lacking.append(str(error))
    if lacking:
        advice = f"{ADD_AN_INDEX} Or ask for the pack with its files, by `--with-files`."
        raise ModsError("\n".join([*lacking, advice]))
    planner.solve()
    features = {name for each in planner.packages.values() for name in each.features}
    for name, version in file.pack.loose.items():
        if name not in features and dropped.get(name) != version:
            planner.notes.append(
                f"The pack's maker also plays with {name}, which is not in it. "
                "Ask for the pack with its files."
            )


def _fetch(planner: Planner, file: PackFile, package: Packed) -> Wheel:
    if not (named := name_and_version(package.file)) or named[0] != package.name:
        raise ModsError(f"The pack is damaged: {package.file} is no wheel of {package.name}.")
    name, version = named
    if not fit(package.file):
        if others := [each for each in planner.offered(name) or () if each.version == version]:
            planner.notes.append(f"The pack's {name} is for another system. Your index's is used.")
            return planner.take(others[-1])
        raise ModsError(f"{name} {version} has no wheel for this Python and system.")
    if not file.holds(package):
        return planner.find(name, str(version), package.sha256)
    file.extract(package, path := planner.draft.new_file(package.file))
    return planner.take(Wheel(name, version, package.file, path, package.sha256))


def _dropped_wheel(path: Path) -> tuple[str, bytes]:
    draft = Draft()
    (copy := draft.new_file(path.name)).write_bytes(data := path.read_bytes())
    return draft.take(copy).file, data


def _wheel_of_loose(mod: Loose) -> tuple[str, bytes]:
    if mod.dropped.suffix.lower() == ".whl":
        return _dropped_wheel(mod.dropped)
    files = dict(_files(mod.folder))
    # Its own files may call it by its folder's name.
    named = re.compile(
        rb"\b%s[:.][A-Za-z_]|from %s\b" % ((re.escape(mod.folder.name).encode(),) * 2)
    )
    is_named = any(named.search(files[path]) for path in files if path.endswith((".py", ".toml")))
    package = mod.folder.name if is_named and mod.folder.name.isidentifier() else mod.name
    package = package if package.isidentifier() else f"_{package}"
    name = canonicalize_name(mod.name)
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        name = canonicalize_name(f"mod-{mod.name.encode().hex()}")
    inside = {f"{package}/{path}": data for path, data in files.items()}
    return wheel_of(name, mod.version, inside, feature=(mod.name, package))


def _files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*"), key=lambda each: each.parts):  # Windows ignores case.
        is_inside = path.resolve().is_relative_to(folder.resolve())  # A link may lead out.
        if path.is_file() and is_inside and not is_left_out(path, folder):
            yield path.relative_to(folder).as_posix(), path.read_bytes()
