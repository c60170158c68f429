"""What `add`, `remove`, `update` and `sync` ask of a planner."""

import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from gamefeatures import Needed, local_file, normal_name
from gamefeatures_mods.explaining import ADD_AN_INDEX
from gamefeatures_mods.indexes import Wheel
from gamefeatures_mods.installed import Locked
from gamefeatures_mods.planning import Planner
from gamefeatures_mods.progress import ModsError


def add(planner: Planner, items: Iterable[str]) -> None:
    """Ask for requirements, and for wheels by their paths."""
    newest, added = [], []
    for text in map(str.strip, items):
        if "://" in text:  # It is not quoted, since it may hold a password.
            raise ModsError(
                "A mod is not added by its URL. Give its name with `--index URL`, "
                "or download its wheel and give that file."
            )
        if text.lower().endswith(".whl"):
            if not (path := local_file(Path(text))).is_file():
                raise ModsError(f"There is no file {text}.")
            wheel = planner.take(Wheel("", Version("0"), path.name, path.absolute()))
            name = text = wheel.name
            planner.exact[name] = wheel
        else:
            need = parse_requirement(text)
            name = canonicalize_name(need.name)
            need.name = name
            text = str(need)
            newest.append(name)
            if (old := planner.packages.get(name)) and old.index != next(iter(planner.indexes), ""):
                origin = f"from {old.index}" if old.index else "as a file"
                planner.notes.append(f"{name} came {origin}. To get it elsewhere, remove it first.")
        if name in planner.host:
            raise ModsError(f"{name} {planner.host[name].version} is part of the game, and stays.")
        planner.wanted[name] = text
        added.append(name)
    planner.solve(newest)
    for name in added:
        if not planner.packages[name].features:
            planner.notes.append(f"{name} holds no mod. Only mods that depend on it can import it.")


def remove(planner: Planner, names: Iterable[str], requires: Mapping[str, Iterable[str]]) -> None:
    """Take mods out, with all that only they needed. That needs no index.

    `requires` has what each mod's manifest does, which its wheel may not say too.
    """
    going = {locked_name(planner, each) for each in names}
    for name in going:
        planner.wanted.pop(name, None)
        planner.packed.pop(name, None)
    holders = {name: each.name for each in planner.packages.values() for name in each.features}
    needs = {name: {*each.needs} for name, each in planner.packages.items()}
    for feature, required in requires.items():
        others = {holders[each] for each in required if each in holders}
        needs.setdefault(holders.get(feature, feature), set()).update(others)
    staying = set[str]()
    waiting = [*planner.wanted, *planner.packed, *(requires.keys() - holders.keys())]
    while waiting:
        if (name := waiting.pop()) not in staying:
            staying.add(name)
            waiting += needs.get(name, ())
    for name in sorted(going & staying):
        users = ", ".join(sorted(each for each in staying - {name} if name in needs.get(each, ())))
        raise ModsError(f"{name} is needed by {users}. Remove that first.")
    planner.packages = {name: each for name, each in planner.packages.items() if name in staying}


def update(planner: Planner, names: Iterable[str]) -> None:
    """Ask for the newest versions of some distributions, or of all."""
    newest = [locked_name(planner, each) for each in names] or list(planner.packages)
    for name in newest:
        index = planner.indexes.get(place := planner.packages[name].index)
        if not place:
            planner.notes.append(f"{name} came as a file. To update it, add a newer file or pack.")
        elif index is None or (index.folder and not index.folder.is_dir()):
            planner.notes.append(f"{name} cannot be updated, since its index {place} is gone.")
        elif parse_requirement(asked := planner.wanted.get(name, name)).specifier:
            planner.notes.append(
                f"You asked for {asked}. `gamefeatures mods add {name}` lifts that."
            )
    planner.solve(newest)


def sync(planner: Planner, needs: Iterable[Needed], present: Mapping[str, str]) -> None:
    """Ask for exactly these features. `present` has the version of each that the engine has."""
    holders = {name: each for each in planner.packages.values() for name in each.features}
    promised, lacking = {}, []
    for need in needs:
        feature = normal_name(need.name)
        label = f"{feature} {need.version}".removesuffix(" 0")
        holder = holders.get(feature)
        if holder is None and feature in present:
            if present[feature] != need.version and not need.optional:
                planner.notes.append(
                    f"It has {label}. Here that is {present[feature]}, "
                    "and part of the game or of your mods folder, so it stays."
                )
        elif holder and (need.optional or _is_version(need.version, Version(holder.version))):
            planner.held.add(holder.name)
        elif wheel := _offered(
            planner, holder.name if holder else need.distribution or feature, need
        ):
            pin(planner, planner.take(wheel))
            planner.wanted.setdefault(wheel.name, wheel.name)
            promised[feature] = wheel.name
        elif need.optional:
            planner.notes.append(f"{label} is on none of your indexes. You can play without it.")
        elif holder:
            origin = f"is not on {holder.index}" if holder.index else "came as a file"
            lacking.append(f"It needs {label}, and {holder.name} {holder.version} {origin}.")
            lacking.append("To get it from another place, remove it first.")
        else:
            lacking.append(f"It needs {label}, which is on none of your indexes.")
    if lacking:
        advice = f"{ADD_AN_INDEX} Or ask for a pack, made by `mods export FILE --with-files`."
        raise ModsError("\n".join([*lacking, advice]))
    if not promised:
        return mend(planner)
    planner.solve()
    for feature, name in promised.items():
        if feature not in planner.packages[name].features:
            raise ModsError(f'{name} on your index does not hold the feature "{feature}".')
    return None


def newer_versions(planner: Planner) -> dict[str, str]:
    """Return the newest release of each locked distribution, where that is not the locked one."""

    def newer(package: Locked) -> list[str]:
        own = Version(package.version)
        listed = (each.version for each in planner.offered(package.name) or () if not each.yanked)
        return [str(e) for e in listed if e > own and (own.is_prerelease or not e.is_prerelease)]

    with ThreadPoolExecutor(8) as threads:
        found = zip(planner.packages, threads.map(newer, planner.packages.values()), strict=True)
        return {name: versions[-1] for name, versions in found if versions}


def mend(planner: Planner) -> None:
    """Ask for what is locked, and that the store lacks."""
    if failures := planner.mend():
        raise ModsError("\n".join(failures))


def pin(planner: Planner, wheel: Wheel) -> None:
    """Ask for one very wheel, over a version that the player once asked for."""
    planner.exact[wheel.name] = wheel
    if wheel.name in planner.wanted:
        need = parse_requirement(planner.wanted[wheel.name])
        if not need.specifier.contains(wheel.version, prereleases=True):
            planner.wanted[wheel.name] = str(need).removesuffix(str(need.specifier))


def parse_requirement(text: str) -> Requirement:
    """Read a name, perhaps with extras and versions."""
    try:
        if not ((need := Requirement(text)).url or need.marker):
            return need
    except InvalidRequirement:
        pass
    raise ModsError(f'"{text}" is neither a wheel nor a name such as ropes or "ropes<2".')


def locked_name(planner: Planner, typed: str) -> str:
    """Return the locked distribution that has this name, or holds the feature that has."""
    if (name := canonicalize_name(typed)) in planner.packages:
        return name
    for each in planner.packages.values():
        if normal_name(typed) in each.features:
            return each.name
    raise ModsError(f'"{typed}" is not an installed mod. `gamefeatures mods list` shows them.')


def _offered(planner: Planner, distribution: str, need: Needed) -> Wheel | None:
    """The name is a stranger's, and goes into a URL."""
    name = canonicalize_name(distribution)
    if name in planner.host or not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,199}", name):
        return None
    fitting = [e for e in planner.offered(name) or () if _is_version(need.version, e.version)]
    return fitting[-1] if fitting else None


def _is_version(text: str, version: Version) -> bool:
    try:
        return Version(text) == version
    except ValueError:
        return False
