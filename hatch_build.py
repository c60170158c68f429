"""Makes the root distribution depend on every workspace member, from the same source."""

import subprocess
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class MembersHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root).resolve()
        patterns = _project_file(root)["tool"]["uv"]["workspace"]["members"]
        members = sorted(folder for pattern in patterns for folder in root.glob(pattern))
        clone = _temporary_clone(root)
        metadata["dependencies"] = [
            f"{_project_file(member)['project']['name']} @ {_url(member, root, clone)}"
            for member in members
            if (member / "pyproject.toml").is_file()
        ]


def _project_file(folder: Path) -> dict[str, Any]:
    return tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))


def _url(member: Path, root: Path, clone: str | None) -> str:
    if clone is None:
        return member.as_uri()
    return f"{clone}#subdirectory={member.relative_to(root).as_posix()}"


def _temporary_clone(root: Path) -> str | None:
    """Return the git URL that pip cloned `root` from: pip may delete its clone at any time."""
    in_pips_folder = any(path.name.startswith("pip-") for path in (root, root.parent))
    if not (in_pips_folder and (root / ".git").exists()):
        return None
    origin = _git(root, "config", "--default", "", "--get", "remote.origin.url")
    if not origin:
        return None
    if Path(origin).is_absolute():
        origin = Path(origin).as_uri()
    # pip 23 refuses a requirement whose URL has no host.
    origin = origin.replace("file:///", "file://localhost/")
    return f"git+{origin}@{_git(root, 'rev-parse', 'HEAD')}"


def _git(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=root, text=True).strip()
