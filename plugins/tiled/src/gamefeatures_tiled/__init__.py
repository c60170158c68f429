"""Reads maps and worlds from the Tiled editor, through the core's map-reader hook."""

__all__: list[str] = []
