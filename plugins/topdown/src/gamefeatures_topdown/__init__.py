"""Top-down 2D movement, collision and rays. x grows to the right, and y downwards."""

from gamefeatures_topdown.camera import Camera
from gamefeatures_topdown.collider import Collider, Footprint, Wall, position_of
from gamefeatures_topdown.looks import AddLooks, Glow, Look, LookShown, Particles
from gamefeatures_topdown.movement import Body, Move, step
from gamefeatures_topdown.mover import Mover
from gamefeatures_topdown.portal import Portal
from gamefeatures_topdown.scenery import Cell, Chunk, Frame, ImageFile, Sprite, Tile, TileLayer
from gamefeatures_topdown.shapes import Circle, Polygon, Vec, unit
from gamefeatures_topdown.space import Hit, OverlapBegan, OverlapEnded, Space
from gamefeatures_topdown.spots import clear_spot

__all__ = [
    "AddLooks",
    "Body",
    "Camera",
    "Cell",
    "Chunk",
    "Circle",
    "Collider",
    "Footprint",
    "Frame",
    "Glow",
    "Hit",
    "ImageFile",
    "Look",
    "LookShown",
    "Move",
    "Mover",
    "OverlapBegan",
    "OverlapEnded",
    "Particles",
    "Polygon",
    "Portal",
    "Space",
    "Sprite",
    "Tile",
    "TileLayer",
    "Vec",
    "Wall",
    "clear_spot",
    "position_of",
    "step",
    "unit",
]
