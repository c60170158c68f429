"""Writes Outpost's files."""

from pathlib import Path

import pygame

import sounds
from outpost_art import land, maps, pieces, title
from outpost_art.brush import Brush
from sounds import after, mixed, noise, notes, tone

SOURCE = Path(__file__).resolve().parents[2] / "plugins/outpost/src"


def file(name: str, folder: str, ending: str) -> Path:
    feature, _, stem = name.partition("/")
    path = SOURCE / feature / folder / f"{stem}{ending}"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def save_tileset(name: str, tiles: list[Brush], offset: int = 0) -> None:
    pictures, columns = [tile.picture() for tile in tiles], min(8, len(tiles))
    size = pictures[0].width
    sheet = pygame.Surface((size * columns, size * len(tiles) // columns), pygame.SRCALPHA)
    sheet.blits([(e, (n % columns * size, n // columns * size)) for n, e in enumerate(pictures)])
    pygame.image.save(sheet, file(f"outpost/{name}", "tilesets", ".png"))
    file(f"outpost/{name}", "tilesets", ".tsx").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<tileset version="1.10" name="{name}" tilewidth="{size}" tileheight="{size}" '
        f'tilecount="{len(tiles)}" columns="{columns}">\n'
        + (f' <tileoffset x="{offset}" y="0"/>\n' if offset else "")
        + f' <image source="{name}.png" width="{sheet.width}" height="{sheet.height}"/>\n'
        "</tileset>\n",
        encoding="utf-8",
        newline="\n",
    )


def all_sounds() -> dict[str, sounds.Samples]:
    knock = mixed(tone(0.07, 240, 150), noise(0.04, 0.4, 0.1, 0.5))
    return {
        "arrow": mixed(tone(0.08, 520, 260, 0.6), noise(0.1, 0.1, 0.5, 0.4)),
        "launch": mixed(tone(0.16, 170, 70), noise(0.08, 0.2, 0.05, 0.4)),
        "blast": mixed(noise(0.4, 0.2, 0.01), tone(0.3, 95, 40)),
        "frost": mixed(notes(0.04, 0.2, 1568, 2093), noise(0.25, 0.8, 0.5, 0.2)),
        "spark": mixed(tone(0.14, 1500, 200, 0.6), noise(0.14, 0.95, 0.5)),
        "pop": tone(0.07, 380, 900, decay=3),
        "coin": notes(0.06, 0.2, 988, 1319),
        "built": mixed(knock, after(0.1, knock), after(0.2, tone(0.25, 784, loud=0.6))),
        "alarm": notes(0.12, 0.25, 311, 233),
        "horn": mixed(tone(0.3, 196, decay=1), after(0.25, tone(0.7, 294, decay=2))),
        "won": notes(0.14, 0.6, 392, 523, 659, 784, 659, 784, 1047),
        "lost": notes(0.3, 0.8, 330, 294, 262, 196),
    }


def main() -> None:
    for name, brush in pieces.everything().items():
        brush.save(file(name, "images", ".png"))
    for name, samples in all_sounds().items():
        sounds.save(samples, file(f"outpost/{name}", "sounds", ".wav"))
    save_tileset("landmarks", [land.keep(), land.nest()])
    for name, each in land.LANDS.items():
        save_tileset(f"{name}_ground", land.ground(each))
        save_tileset(f"{name}_props", land.props(each), (land.SIZE - land.PROP) // 2)
        text = maps.tmx(name)
        file(f"outpost/{name}", "maps", ".tmx").write_text(text, encoding="utf-8", newline="\n")
        pygame.image.save(title.thumbnail(name), file(f"outpost/{name}", "images", ".png"))
    land.keep().save(file("outpost/icon", "images", ".png"))
    pygame.image.save(title.backdrop(), file("outpost/title", "images", ".png"))
