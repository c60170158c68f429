"""`gamefeatures.toml`: the user's own choices, over the plugins'."""

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec

from gamefeatures.experiences.files import Defaults, Layer
from gamefeatures.experiences.overlay import laid_over, switched
from gamefeatures.kernel.base.files import read_text
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import exists, is_file, local_file
from gamefeatures.kernel.data.decode import Place
from gamefeatures.kernel.data.slipped_keys import decode_file
from gamefeatures.kernel.discovery.face import Choice, Face, check_face, face_files, face_of

PROJECT_FILE = "gamefeatures.toml"
EVERY_EXPERIENCE = "*"


class Project(Defaults, frozen=True, kw_only=True):
    """The keys of `gamefeatures.toml`."""

    id: str = ""
    """The name under which players' saves and choices are kept. By default, made from its path."""
    title: str = ""
    """The game's name, as players see it."""
    description: str = ""
    """A line about the game, for players."""
    first_map: str = ""
    """The game URL on which a new game starts."""
    choose: tuple[Choice, ...] | None = None
    """What players pick for a new game: "map", "mode" or both."""
    icon: str = ""
    """The path of the game's icon, from the file's folder."""
    backdrop: str = ""
    """The path of the picture behind the title screen."""
    fonts: tuple[str, ...] = ()
    """The paths of the game's font files."""
    colours: dict[str, str] = msgspec.field(default_factory=dict)
    """Colours for menus and the HUD, by name, each as "#rrggbb"."""
    features: tuple[str, ...] = ()
    """Feature URLs to register. Paths count from the file's folder."""
    mod_indexes: tuple[str, ...] = ()
    """Where the game's mods are published: simple indexes' URLs, or folders of wheels."""
    mods: str = ""
    """The folder into which the player drops mods."""
    order: tuple[str, ...] = ()
    """Features to put as late as their dependents allow, in this order. A later one wins."""
    experience: str | None = None
    """The id of the experience for maps that name none."""
    host_game: str = ""
    """The "module:Name" of a game with its own loop, in which `check` tries features."""
    transition_map: str | None = None
    """The map that seamless travel passes through."""
    transition_seconds: Annotated[float, msgspec.Meta(ge=0, le=1e9)] = 0.0
    """How long seamless travel stays on that map, in game time."""
    experiences: dict[str, Layer] = msgspec.field(default_factory=dict)
    """Changes to experiences, by id. Those under "*" apply to all."""

    def switched_off(self) -> set[str]:
        """Return the features that it disables for every experience, and enables for none.

        :meta private:
        """
        everywhere = self.experiences.get(EVERY_EXPERIENCE, Layer())
        enabled = (name for layer in self.experiences.values() for name in layer.enable)
        return {*map(normal_name, everywhere.disable)} - {*map(normal_name, enabled)}

    def ever_disabled(self) -> set[str]:
        """Return the features that it disables for any experience.

        :meta private:
        """
        return {normal_name(name) for layer in self.experiences.values() for name in layer.disable}


def project_file() -> Path:
    """Return the path of the project file that commands use. It need not exist.

    That is `GAMEFEATURES_PROJECT` if it is set, and otherwise `gamefeatures.toml`.
    """
    return Path(os.environ.get("GAMEFEATURES_PROJECT") or PROJECT_FILE)


def read_project(path: Path | None) -> Project:
    return Project() if path is None else over_base(_read(path))


def over_base(project: Project) -> Project:
    """Lay a project over the one in GAMEFEATURES_BASE_PROJECT, unless it is a game of its own."""
    if project.first_map or not (named := os.environ.get("GAMEFEATURES_BASE_PROJECT")):
        return project
    base, folder = _read(Path(named)), Path(named).absolute().parent

    def located(path: str) -> str:
        return str(folder / path) if path and exists(folder / path) else path

    everywhere = project.experiences.get(EVERY_EXPERIENCE, Layer())
    base = msgspec.structs.replace(
        base,
        experiences={key: switched(each, everywhere) for key, each in base.experiences.items()},
        icon=located(base.icon),
        backdrop=located(base.backdrop),
        fonts=tuple(map(located, base.fonts)),
        features=tuple(map(located, base.features)),
        mod_indexes=tuple(map(located, base.mod_indexes)),
    )
    return laid_over(project, base)


def _read(path: Path) -> Project:
    if not exists(path := local_file(path)):
        return Project()
    project = decode_file(Project, read_text(path, path.name), Place(path.name))
    check_face(project, Place(path.name))
    if not re.fullmatch(r"[a-z0-9_-]{0,80}", project.id):
        raise (Place(path.name) / "id").error(
            'it names a folder, so write at most 80 of a to z, 0 to 9, "_" and "-".'
        )
    return project


def project_face(path: Path | None) -> Face:
    """Return the face that a project file gives its game, or raise if a file of it is missing."""
    if path is None:
        return Face()
    project, folder = read_project(path), path.parent
    for file, _, place in face_files(project, Place(path.name)):
        if not is_file(local_file(folder / file)):
            raise place.error(f'there is no file "{file}". Paths count from {folder}.')
    face = face_of(project, project.first_map, lambda file: local_file(folder / file))
    return replace(face, id=project.id or _id_of(folder.resolve())) if face.first_map else face


def _id_of(folder: Path) -> str:
    """Titles change, and two projects may have the same title, map or folder name."""
    name = re.sub(r"[^a-z0-9]+", "_", folder.name.lower())[:40]
    return f"{name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"
