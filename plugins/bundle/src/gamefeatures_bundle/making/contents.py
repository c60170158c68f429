"""Gathers all that a bundle will hold besides Python. Nothing is written."""

import importlib.metadata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gamefeatures import Engine, Feature, read_bytes
from gamefeatures.files import project_file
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
from gamefeatures_bundle.making.leaks import refuse_leaks
from gamefeatures_bundle.making.project import ShippedProject
from gamefeatures_bundle.making.strays import is_stray, own_files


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
    for held in (files, *(each.files for each in distributions if each.is_local)):
        refuse_leaks(held, folder, bool(shipped.left_out))
    files |= {f"{PACKAGES}/{path}": f for e in distributions for path, f in e.files.items()}
    licences = [*_own_licences(folder)] if project_file().exists() else []
    return Contents(
        shipped.id, title or name, icon, names, distributions, files, licences, shipped.left_out
    )


def _own_licences(folder: Path) -> Iterator[Path]:
    for each in filter(Path.is_file, folder.iterdir()):
        if LICENCE_FILE.fullmatch(each.name) and not is_stray(PurePosixPath(each.name), each):
            yield each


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
