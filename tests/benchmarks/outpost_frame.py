"""What a frame of Outpost costs with 500 enemies: `python tests/benchmarks/outpost_frame.py`."""

import functools
import os
import statistics
import time
from dataclasses import dataclass
from importlib.resources import files

import pygame

import outpost
from gamefeatures import Engine
from gamefeatures_display import Screen
from gamefeatures_topdown import Sprite, Viewport

ENEMIES, TURNS, FRAMES = 500, 15, 20
KINDS = 3


@dataclass
class Walker:
    images: list
    way: object
    speed: float
    left: float
    aside: tuple
    health: float
    x: float = 0
    y: float = 0
    angle: float = 0


class Plain:
    """The same scene in pygame alone. The map is one picture, and the HUD's parts are made once."""

    def __init__(self, screen, player, ground, enemies, keeps_turned):
        self.surface, self.ground, self.frames = screen.surface, ground, 0
        left, top, _, bottom = player[Viewport].bounds
        self.zoom, self.corner = self.surface.height / (bottom - top), (left, top)
        self.hud = [blit for pane in screen._hud._slots for blit in pane.sight.blits]
        self.turn = functools.cache(self.turn) if keeps_turned else self.turn
        self.load = functools.cache(self.load)
        self.walkers = [
            Walker(
                [self.load(image, e.kind.size) for image in e.kind.images],
                *(e.route.ground, e.kind.speed, e.left, e.aside, e.health),
            )
            for e in enemies
        ]

    def load(self, image, size):
        with files("outpost").joinpath(image.partition("/")[2]).open("rb") as file:
            picture = pygame.image.load(file).convert_alpha()
        return pygame.transform.smoothscale(picture, (round(size * self.zoom),) * 2)

    def turn(self, picture, degrees):
        return pygame.transform.rotate(picture, -degrees)

    def move(self):
        self.frames += 1
        for each in self.walkers:
            each.left -= each.speed / 60
            x, y, each.angle = each.way.at(each.left)
            each.x, each.y = x + each.aside[0], y + each.aside[1]

    def draw(self):
        pygame.event.get()
        surface, zoom, (left, top), step = self.surface, self.zoom, self.corner, self.frames // 7
        surface.blit(self.ground)
        for each in self.walkers:
            picture = self.turn(each.images[step % len(each.images)], round(each.angle / 3) * 3)
            centre = (each.x - left) * zoom, (each.y - top) * zoom
            surface.blit(picture, picture.get_rect(center=centre))
        for each in self.walkers:
            x, y = (each.x - left - 12) * zoom, (each.y - top - 18) * zoom
            surface.fill((17, 21, 31), (x, y, 24 * zoom, 4 * zoom))
            surface.fill((91, 227, 161), (x + 1, y + 1, 22 * zoom * each.health, 4 * zoom - 2))
        surface.fblits(self.hud)
        pygame.display.flip()


def seconds_of(move, draw):
    """Return the processor time of moving and of drawing, for one frame."""
    moving = drawing = 0.0
    for _ in range(FRAMES):
        start = time.process_time()
        move()
        middle = time.process_time()
        draw()
        moving, drawing = moving + middle - start, drawing + time.process_time() - middle
    return moving / FRAMES, drawing / FRAMES


def main():
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    with Engine(project=None) as engine, Screen(engine) as screen:
        game = engine.open("/outpost/meadow")
        world, player = game.world, game.add_player("Ada")
        screen.show(game, player)
        ground = pygame.Surface(screen.surface.size).convert()
        screen._draw_world(ground, screen._scene, 0)
        route, kinds = world.actors(outpost.Route)[0], world.data_of(outpost.EnemyKind)
        names = [name for name, kind in kinds.items() if not kind.flies][:KINDS]
        enemies = [
            outpost.spawn_enemy(world, names[n % KINDS], route, 1, 700 + 1200 * n / ENEMIES)
            for n in range(ENEMIES)
        ]
        for n, enemy in enumerate(enemies):
            enemy.heal(-0.1 - 0.8 * (n % 17) / 17)

        def draw():
            screen.pump()
            screen.draw(1 / 60, between=0.5)
            screen.before_tick()

        draw()
        draw()
        peers = {
            "keeps turned pictures": Plain(screen, player, ground, enemies, True),
            "turns each picture": Plain(screen, player, ground, enemies, False),
        }
        turns = [
            [
                seconds_of(lambda: game.advance(ticks=1), draw),
                *(seconds_of(peer.move, peer.draw) for peer in peers.values()),
            ]
            for _ in range(TURNS)
        ]
        assert sum(Sprite in each for each in world.actors(outpost.Enemy)) == ENEMIES
    for index, name in enumerate(peers, 1):
        drawing = statistics.median(turn[0][1] / turn[index][1] for turn in turns)
        whole = statistics.median(sum(turn[0]) / sum(turn[index]) for turn in turns)
        print(f"To a plain loop that {name}: drawing {drawing:.2f}, with the tick {whole:.2f}")
    for name, times in zip(("ours", *peers), zip(*turns, strict=True), strict=True):
        moving, drawing = (1000 * statistics.median(each) for each in zip(*times, strict=True))
        print(f"{name}: moving {moving:.2f} ms, drawing {drawing:.2f} ms")


if __name__ == "__main__":
    main()
