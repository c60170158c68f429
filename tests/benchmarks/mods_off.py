"""Times a game's start with 300 mods that are off: `python tests/benchmarks/mods_off.py`.

Each figure is the CPU time of a whole process, to that with no mods. Each time is the best of
several turns. A process that opens a socket fails.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

MODS = 300
TURNS = 9
LIMIT = 1.5
MANIFEST = """
title = "Mod {0}"
description = "Makes towers hit harder."
requires = ["outpost"]
tags."Status.Mod{0}" = "Marked."
patches."*/towers/*".damage = {0}
"""
OFFLINE = """
import runpy, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "subprocess.Popen"):
        raise SystemExit(event)
sys.addaudithook(refuse)
runpy.run_module("gamefeatures", run_name="__main__")
"""
GAME = ["run", "/shooter_maps/warehouse", "--seconds", "0"]


def files_of(n, manifest=MANIFEST):
    return {f"mod{n}/feature.toml": manifest.format(n), f"mod{n}/__init__.py": "X = 1"}


def write_zip(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def write_wheel(folder, n, manifest=MANIFEST):
    info = f"mod{n}-1.0.dist-info"
    files = files_of(n, manifest) | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: mod{n}\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[gamefeatures.features]\nmod{n} = mod{n}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{each},,\n" for each in [*files, f"{info}/RECORD"])
    write_zip(path := folder / f"mod{n}-1.0-py3-none-any.whl", files)
    return path


def make_projects(root):
    kinds = ("no mods", "locked wheels", "dropped wheels", "dropped zips", "dropped folders")
    projects = {kind: root / kind for kind in kinds}
    off = f'mods = "./mods"\nexperiences."*".disable = {[f"mod{n}" for n in range(MODS)]}'
    for kind, folder in projects.items():
        folder.mkdir()
        (folder / "gamefeatures.toml").write_text("" if kind == "no mods" else off)
    wheels = [write_wheel(projects["dropped wheels"] / "mods", n) for n in range(MODS)]
    add = [sys.executable, "-m", "gamefeatures", "mods", "add", *wheels]
    subprocess.run(add, cwd=projects["locked wheels"], check=True, capture_output=True)
    for n in range(MODS):
        write_zip(path := projects["dropped zips"] / f"mods/mod{n}.zip", files_of(n))
        zipfile.ZipFile(path).extractall(projects["dropped folders"] / "mods")
    # These are not disabled, so each manifest must be read to find that it is for another game.
    (other := root / "other").mkdir()
    shutil.copy(projects["locked wheels"] / "pylock.toml", other)
    return projects | {"locked, of Outpost": other}


def start_time(folder):
    before = sum(os.times()[2:4])
    command = [sys.executable, "-c", OFFLINE, *GAME]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    assert not done.stderr, done.stderr
    return sum(os.times()[2:4]) - before


def main():
    with tempfile.TemporaryDirectory() as root:
        os.environ |= {"GAMEFEATURES_DATA": f"{root}/data", "GAMEFEATURES_CACHE": f"{root}/cache"}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        projects = make_projects(Path(root))
        turns = [{kind: start_time(each) for kind, each in projects.items()} for _ in range(TURNS)]
    best = {kind: min(turn[kind] for turn in turns) for kind in projects}
    for kind, seconds in best.items():
        print(f"{kind:18} {seconds * 1000:5.0f} ms  {seconds / best['no mods']:.2f}")
    sys.exit(max(best.values()) > LIMIT * best["no mods"])


if __name__ == "__main__":
    main()
