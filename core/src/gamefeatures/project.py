"""For plugins that change `gamefeatures.toml`. It is apart because it imports tomlkit."""

from gamefeatures.cli.project_editor import ProjectEditor, editing

__all__ = ["ProjectEditor", "editing"]
