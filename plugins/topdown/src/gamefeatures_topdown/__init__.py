"""Top-down 2D movement, collision and rays. x grows to the right, and y downwards."""

from gamefeatures_topdown.camera import Camera, Viewport, WorldClicked
from gamefeatures_topdown.collider import Collider, Footprint, Wall, position_of
from gamefeatures_topdown.crowd import Copies, Crowd
from gamefeatures_topdown.cue_visuals import AddLooks, Glow, Look, LookShown, Particles
from gamefeatures_topdown.free_spot import clear_spot
from gamefeatures_topdown.movement import Body, Move, step
from gamefeatures_topdown.mover import Mover
from gamefeatures_topdown.pathfinder import Pathfinder
from gamefeatures_topdown.portal import Portal
from gamefeatures_topdown.shapes import Circle, Polygon, Vec, unit
from gamefeatures_topdown.space import Hit, OverlapBegan, OverlapEnded, Space
from gamefeatures_topdown.sprites_and_tiles import (
    Cell,
    Chunk,
    Frame,
    ImageFile,
    Meter,
    Sprite,
    Tile,
    TileLayer,
)

__all__ = [
    "AddLooks",
    "Body",
    "Camera",
    "Cell",
    "Chunk",
    "Circle",
    "Collider",
    "Copies",
    "Crowd",
    "Footprint",
    "Frame",
    "Glow",
    "Hit",
    "ImageFile",
    "Look",
    "LookShown",
    "Meter",
    "Move",
    "Mover",
    "OverlapBegan",
    "OverlapEnded",
    "Particles",
    "Pathfinder",
    "Polygon",
    "Portal",
    "Space",
    "Sprite",
    "Tile",
    "TileLayer",
    "Vec",
    "Viewport",
    "Wall",
    "WorldClicked",
    "clear_spot",
    "position_of",
    "step",
    "unit",
]
