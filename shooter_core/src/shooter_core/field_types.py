"""What a data file may put in the fields of the shooter's classes."""

from typing import Annotated, Literal

from msgspec import Meta

Count = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Delay = Annotated[float, Meta(ge=0)]
"""Seconds, or `inf` for never."""
Side = Literal["both", "server", "client"]
