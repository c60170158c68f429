"""For plugins that change `gamefeatures.toml`. It is apart because it imports tomlkit."""

from gamefeatures.cli.project_editor import ProjectEditor, edit_project

__all__ = ["ProjectEditor", "edit_project"]
