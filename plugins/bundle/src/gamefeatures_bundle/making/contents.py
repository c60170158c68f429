"""Gathers all that a bundle will hold besides Python. Nothing is written."""

import importlib.metadata
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gamefeatures import Engine, Feature, GameFeaturesError, read_bytes
from gamefeatures.commands import project_file
from gamefeatures.modding import source_of
from gamefeatures.project import ProjectEditor
from gamefeatures_bundle.layout import GAME, PACKAGES
from gamefeatures_bundle.making.choosing import choose_features
from gamefeatures_bundle.making.distributions import (
    LICENCE_FILE,
    Bundled,
    Files,
    distributions_for,
    imported_by,
)
from gamefeatures_bundle.making.project import ShippedProject
from gamefeatures_bundle.making.strays import own_files


@dataclass(frozen=True)
class Contents:
    """A game, ready to be written out."""

    id: str
    title: str
    icon: bytes
    """A picture file, or nothing."""
    features: list[str]
    distributions: list[Bundled]
    files: Files
    """By their paths inside the bundle, with those of the distributions."""
    own_licences: list[Path]
    left_out: list[str]
    """The keys of the project file that players must not get."""


def gather(name: str, added: Sequence[str], without: Sequence[str]) -> Contents:
    """Return the contents of the current project's bundle, or raise if it cannot have one."""
    folder, project = project_file().absolute().parent, ProjectEditor(project_file()).project()
    with Engine(seed=0) as engine:
        for url in project.features:  # One that fails would only be left out, with a notice.
            if "://" not in url and url not in engine.features:
                engine.features.register(folder / Path(url).expanduser())
        libraries = [each for each in added if each not in engine.features and _is_installed(each)]
        names = sorted(choose_features(engine, project, {*added} - {*libraries}, without))
        features = [engine.features[each] for each in names]
        shipped = ShippedProject(project, folder, name, names)
        title, icon = _face(engine)
        loose = _loose_folders(features)
        own = {path: file for at, place in loose.items() for path, file in own_files(place, at)}
        code = (file for file in own.values() if file.suffix == ".py")
        libraries += imported_by(code, [source_of(each).package for each in features])
        distributions = distributions_for(features, libraries)
    files: Files = {f"{GAME}/{path}": each for path, each in (own | shipped.files(loose)).items()}
    local = [*files.values(), *(f for e in distributions if e.is_local for f in e.files.values())]
    _refuse_leaks(local, folder, bool(shipped.left_out))
    files |= {f"{PACKAGES}/{path}": f for e in distributions for path, f in e.files.items()}
    licences = [e for e in folder.iterdir() if e.is_file() and LICENCE_FILE.fullmatch(e.name)]
    licences = licences if project_file().exists() else []
    return Contents(
        shipped.id, title or name, icon, names, distributions, files, licences, shipped.left_out
    )


def _is_installed(name: str) -> bool:
    return bool(name) and any(importlib.metadata.distributions(name=name))


def _loose_folders(features: Iterable[Feature]) -> dict[str, Path]:
    """Return the features that have no distribution. A folder's name may be its package's."""
    found = {}
    for each in features:
        source = source_of(each)
        if not (source.installed or source.distribution):
            found[f"features/{each.name}/{source.package or each.name}"] = Path(str(each.files))
    return found


def _face(engine: Engine) -> tuple[str, bytes]:
    face = engine.face()
    if face.first_map:
        owner = engine.features[engine.explain(face.first_map).map.split("/")[1]]
        face = face.over(owner.face)
    if isinstance(face.icon, Path):
        return face.title, read_bytes(face.icon, str(face.icon))
    holder, _, path = face.icon.partition("/")
    return face.title, engine.features[holder].read(path) if path else b""


def _refuse_leaks(files: Iterable[Path | bytes], project: Path, has_secrets: bool) -> None:
    """The game's own files are copied as they are, since a change would make it another game."""
    # Right under the root, a folder is spelt like the start of a map's id.
    folders = [each for each in (project, Path.home()) if len(each.parts) > 2]
    spellings = (re.escape(os.fsencode(way(e))) for e in folders for way in (str, Path.as_posix))
    pattern = re.compile(b"(?:%s)(?![\\w-])" % b"|".join(spellings)) if folders else None
    for file in (each for each in files if isinstance(each, Path)):
        if has_secrets and file.resolve() == project_file().resolve():
            raise GameFeaturesError(
                f"{file} holds a password or a path, and is one of a feature's own files. "
                "Move the feature into a folder of its own."
            )
        is_compiled = file.suffix in (".so", ".pyd")
        if pattern and not is_compiled and (found := pattern.search(file.read_bytes())):
            raise GameFeaturesError(
                f"{file} names {os.fsdecode(found[0])}, a folder that players do not have. "
                "Write a relative path there, or move the file out of the feature."
            )
