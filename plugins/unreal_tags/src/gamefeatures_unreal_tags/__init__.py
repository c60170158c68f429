"""Converts Unreal's gameplay tag files, through the command `gamefeatures import-tags`."""

__all__: list[str] = []
