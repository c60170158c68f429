"""What the shooter costs to simulate and to draw: `python tests/benchmarks/shooter.py`."""

import base64
import copy
import io
import math
import os
import tempfile
import time
import zlib
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import pygame

from gamefeatures import Actor, Engine
from gamefeatures_display import Screen
from gamefeatures_topdown import Mover, Sprite, TileLayer

ENDLESS = "?score_limit=0?warm_up_seconds=0"
MAPS = Path(str(files("gamefeatures_shooter_maps"))) / "maps"
SECONDS = 40
FRAMES = 1800
TILE = 40


def write_warehouses(path, across, down):
    """Write a map of several warehouses, with no walls between them."""
    tree = ElementTree.parse(MAPS / "warehouse.tmx")
    root = tree.getroot()
    width, height = int(root.get("width")), int(root.get("height"))
    wide, high = width * across, height * down
    root.find("tileset").set("source", str(MAPS.parent / "tilesets/tiles.tsx"))
    for element in (root, *root.iter("layer")):
        element.attrib.update(width=str(wide), height=str(high))
    for data in root.iter("data"):
        old, cells = zlib.decompress(base64.b64decode(data.text)), []
        for y, x in ((y, x) for y in range(high) for x in range(wide)):
            seam = x % width in (0, width - 1) or y % height in (0, height - 1)
            inner = 0 < x < wide - 1 and 0 < y < high - 1
            cells.append(
                bytes(4) if seam and inner else old[4 * (y % height * width + x % width) :][:4]
            )
        data.text = base64.b64encode(zlib.compress(b"".join(cells))).decode()
    group = root.find("objectgroup")
    for thing in list(group):
        for n in range(1, across * down):
            twin = copy.deepcopy(thing)
            twin.set("x", str(float(thing.get("x")) + 32 * width * (n % across)))
            twin.set("y", str(float(thing.get("y")) + 32 * height * (n // across)))
            twin.set("id", str(len(group) + 1))
            group.append(twin)
    tree.write(path)
    return path


def simulation(engine, folder):
    small = engine.open(f"/shooter_maps/warehouse{ENDLESS}?bots=16")
    large = engine.open(f"{write_warehouses(folder / 'ten.tmx', 5, 2)}{ENDLESS}?bots=160")
    spent = {small: 0.0, large: 0.0}
    for _ in range(SECONDS):
        for game in spent:
            start = time.process_time()
            game.advance(seconds=1)
            spent[game] += time.process_time() - start
    for game in spent:
        assert not game.world.faults
        game.close()
    print(f"16 bots, time spent / time simulated: {spent[small] / SECONDS:.3f} (at most 0.1)")
    print(
        f"160 bots on ten times the area / 16 bots: {spent[large] / spent[small]:.1f} (at most 13)"
    )


class PlainLoop:
    """Blits each visible tile and rotates each sprite, from pictures that are already scaled."""

    def __init__(self, engine, world):
        self.engine, self.world, self.pictures, self.layers = engine, world, {}, []
        for layer in (actor[TileLayer] for actor in world.actors(TileLayer)):
            sheet = pygame.image.load(str(layer.tiles[0].image.file)).convert_alpha()
            tiles = {
                t.id: pygame.transform.scale(sheet.subsurface(t.source), (TILE, TILE))
                for t in layer.tiles
            }
            self.layers.append({cell[:2]: tiles[cell.tile] for cell in layer.chunks[0].cells()})

    def draw(self, surface, camera):
        zoom = TILE / 32
        left = max(0, min(51 * TILE - 1280, round(camera[0] * zoom) - 640))
        top = max(0, min(35 * TILE - 720, round(camera[1] * zoom) - 360))
        for cells in self.layers:
            for row in range(top // TILE, (top + 719) // TILE + 1):
                for column in range(left // TILE, (left + 1279) // TILE + 1):
                    if tile := cells.get((column, row)):
                        surface.blit(tile, (column * TILE - left, row * TILE - top))
        for actor in self.world.actors(Sprite):
            x, y = actor[Mover].facing if Mover in actor else (1, 0)
            turned = pygame.transform.rotate(
                self.picture(actor[Sprite]), -math.degrees(math.atan2(y, x))
            )
            centre = actor.position[0] * zoom - left, actor.position[1] * zoom - top
            surface.blit(turned, turned.get_rect(center=centre))
        pygame.display.flip()

    def picture(self, sprite):
        if sprite.image not in self.pictures:
            feature, _, path = sprite.image.partition("/")
            file = pygame.image.load(io.BytesIO(self.engine.features[feature].read(path)))
            size = [side * TILE / 32 for side in sprite.size]
            self.pictures[sprite.image] = pygame.transform.smoothscale(file.convert_alpha(), size)
        return self.pictures[sprite.image]


def drawing(engine):
    game = engine.open(f"/shooter_maps/warehouse{ENDLESS}?bots=15")
    player = game.add_player("Ada")
    player.view_from(game.world.scope, middle := game.world.spawn(game.world.scope, Actor))
    ours = theirs = 0.0
    with Screen(engine) as screen:
        screen.show(game, player)
        plain = PlainLoop(engine, game.world)
        for frame in range(FRAMES):
            middle.position = 816 + 250 * math.cos(frame / 90), 560 + 200 * math.sin(frame / 90)
            start = time.process_time()
            screen.before_tick()
            ours += time.process_time() - start
            game.advance(ticks=1)
            start = time.process_time()
            screen.draw(1 / 60)
            between = time.process_time()
            plain.draw(screen.surface, player.camera)
            ours, theirs = ours + between - start, theirs + time.process_time() - between
    print(f"A frame with HUD and effects / a plain loop: {ours / theirs:.2f} (at most 1)")
    print(f"  {1000 * ours / FRAMES:.2f} ms and {1000 * theirs / FRAMES:.2f} ms")


if __name__ == "__main__":
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    with Engine(seed=1, project=None) as engine, tempfile.TemporaryDirectory() as folder:
        drawing(engine)
        simulation(engine, Path(folder))
