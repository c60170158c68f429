"""`gamefeatures.toml`: the user's own choices, over the plugins'."""

from pathlib import Path

import msgspec

from gamefeatures.basics.decode import Place, decode_as
from gamefeatures.basics.files import read_toml
from gamefeatures.game.experiences import Defaults, Layer

PROJECT_FILE = "gamefeatures.toml"
EVERY_EXPERIENCE = "*"


class Project(Defaults, frozen=True, kw_only=True):
    features: tuple[str, ...] = ()
    """Feature URLs to register. Paths count from the file's folder."""
    experience: str | None = None
    experiences: dict[str, Layer] = msgspec.field(default_factory=dict)


def read_project(path: Path | None) -> Project:
    if path is None or not path.exists():
        return Project()
    return decode_as(Project, read_toml(path, path.name), Place(path.name))
