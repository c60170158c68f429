"""Make the manual's pictures: `uv run python art/manual.py [NAME ...]`. It needs Graphviz."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))  # The tutorials are read by the code that tests them.

from manual_art import diagrams, screens, tutorials  # noqa: E402

IMAGES = ROOT / "docs/images"
PICTURES = {
    f"{make.__name__.replace('_', '-')}{module.ENDING}": (module.save, make)
    for module in (diagrams, screens, tutorials)
    for make in module.ALL
}
"""Each file's name, with the function that writes it and the one that says what it shows."""


def main(starts: tuple[str, ...]) -> None:
    for name, (save, make) in PICTURES.items():
        if name.startswith(starts):
            save(make, IMAGES / name)
            print(f"{name}: {(IMAGES / name).stat().st_size // 1000} kB")


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or ("",))
