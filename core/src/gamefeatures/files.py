"""For plugins that keep files of their own, such as saves, replays and reports."""

from gamefeatures.experiences.project import project_file
from gamefeatures.game.sharing import shareable
from gamefeatures.kernel.base.files import (
    check_nesting,
    check_replaceable,
    draft_in,
    files_read,
    move,
    parse_toml,
)
from gamefeatures.kernel.base.paths import data_folder

__all__ = [
    "check_nesting",
    "check_replaceable",
    "data_folder",
    "draft_in",
    "files_read",
    "move",
    "parse_toml",
    "project_file",
    "shareable",
]
