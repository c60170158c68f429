"""Draw every picture, sound and map of both games: `uv run python art/make.py`."""

from pathlib import Path

import pygame

import arenas
import face
import sounds
import sprites
import tiles
from outpost_art import make as outpost

ROOT = Path(__file__).resolve().parent.parent
FEATURES = {
    "shooter_core": "shooter_core/src/shooter_core",
    "shooter_dash": "shooter_core/src/shooter_dash",
    "shooter_grenades": "shooter_core/src/shooter_grenades",
    "parry": "plugins/parry/src/gamefeatures_parry",
    "keycards": "plugins/keycards/src/gamefeatures_keycards",
    "shooter_maps": "plugins/shooter_maps/src/gamefeatures_shooter_maps",
}


def file(name: str, folder: str, ending: str) -> Path:
    feature, _, stem = name.partition("/")
    path = ROOT / FEATURES[feature] / folder / f"{stem}{ending}"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def main() -> None:
    for name, canvas in sprites.everything().items():
        canvas.save(file(name, "images", ".png"))
    face.icon().save(file("shooter_maps/icon", "images", ".png"))
    pygame.image.save(face.backdrop(), file("shooter_maps/title", "images", ".png"))
    for name, samples in sounds.everything().items():
        sounds.save(samples, file(name, "sounds", ".wav"))
    for feature in ("shooter_maps", "keycards"):
        tiles.save(file(f"{feature}/tiles", "tilesets", ".tsx"))
    for name, text in arenas.everything().items():
        file(name, "maps", "").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
    outpost.main()
