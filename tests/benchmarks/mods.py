"""Times many mods that patch one file: `python tests/benchmarks/mods.py`.

Each figure is the CPU time with 300 mods, to that with 30. Each time is the best of several turns.
"""

import gc
import tempfile
import time
from pathlib import Path

from gamefeatures import Engine

TURNS = 7
HOARD = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Loot:
    items: tuple[str, ...] = ()
    weight: float = 1.0
"""
MOD = """
requires = ["hoard"]
patches."hoard/chest" = {{ items.add = ["item {}"], weight.multiply = 1.001 }}
"""


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def measure(root, count):
    files = {
        "feature.toml": 'data.loot = "hoard:Loot"',
        "__init__.py": HOARD,
        "loot/chest.toml": "",
    }
    folders = [write(root / "hoard", files)]
    folders += [write(root / f"mod{n}", {"feature.toml": MOD.format(n)}) for n in range(count)]

    def timed(work):
        gc.collect()
        start = time.process_time()
        work()
        return time.process_time() - start

    def turn():
        with Engine(project=None) as engine:
            names = [engine.features.register(each) for each in folders]

            def change(enable):
                game.set_experience(enable=enable)
                assert len(game.world.data("hoard/chest").items) == len(enable) - 1

            game = engine.open("", enable=names[:1])
            changes = names, names[:-1], names[:1]
            return [timed(lambda each=each: change(each)) for each in changes]

    return [*map(min, zip(*(turn() for _ in range(TURNS)), strict=True))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        few, many = (measure(Path(temporary), count) for count in (30, 300))
    for name, one, other in zip(
        ("All go in", "One leaves", "The rest leave"), few, many, strict=True
    ):
        print(f"{name}: {other / one:.1f} ({other * 1e3:.0f} ms)")
