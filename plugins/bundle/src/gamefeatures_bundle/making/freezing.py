"""Has PyInstaller freeze Python and its whole standard library, in a child process."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import pygame
from PIL import Image

from gamefeatures import GameFeaturesError
from gamefeatures.files import move
from gamefeatures_bundle.layout import INSIDE

_ICON = 256


@contextlib.contextmanager
def freezing(
    work: Path, folder: Path, icon: bytes, binaries: Mapping[str, Path]
) -> Iterator[dict[str, Path]]:
    """Freeze while the block runs, and then move the program and its libraries to `folder`.

    The shared libraries that `binaries` need come along. What is yielded then holds each file
    that was copied, by its path inside the bundle.
    """
    work.mkdir()
    shutil.copyfile(Path(__file__).with_name("spec.py"), work / "game.spec")
    shutil.copyfile(Path(__file__).parents[1] / "running" / "start.py", work / "start.py")
    job = {
        "script": "start.py",
        "inside": INSIDE,
        "icon": write_icon(icon, work / "game.ico") if icon and sys.platform == "win32" else None,
        "binaries": [(str(file), str(Path(to).parent)) for to, file in binaries.items()],
    }
    (work / "job.json").write_text(json.dumps(job), "utf-8")
    command = [sys.executable, "-m", "PyInstaller", "game.spec", "--log-level=ERROR"]
    variables = {**os.environ, "PYINSTALLER_CONFIG_DIR": str(work / "cache")}
    # conda's Python for Windows keeps OpenSSL, SQLite and libffi here, and finds them by itself.
    if (libraries := Path(sys.base_prefix, "Library", "bin")).is_dir():
        variables["PATH"] = os.pathsep.join([str(libraries), variables.get("PATH", "")])
    copied: dict[str, Path] = {}
    with (
        (work / "said.txt").open("wb") as said,
        subprocess.Popen(command, cwd=work, env=variables, stdout=said, stderr=said) as process,
    ):
        try:
            yield copied
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        last = (work / "said.txt").read_text("utf-8", "replace").splitlines()[-20:]
        raise GameFeaturesError("\n".join(["PyInstaller failed:", *last]))
    copied |= {to: Path(e) for to, e in json.loads((work / "copied.json").read_bytes()).items()}
    folder.parent.mkdir(exist_ok=True)
    move(work / "dist" / "frozen", folder)
    # Typed with no ending, a name means the .com to Windows' shells.
    endings = {"game.exe": ".exe", "console.exe": ".com"} if os.name == "nt" else {"game": ""}
    programs = {move(folder / e, work / e): ending for e, ending in endings.items()}
    for program, ending in programs.items():
        move(program, folder / f"{folder.name}{ending}")


def write_icon(picture: bytes, file: Path) -> str:
    """Write any picture that the game can draw as a Windows icon, and return its path."""
    try:
        if b"<svg" in picture[:4096]:
            drawn = pygame.image.load_sized_svg(io.BytesIO(picture), (_ICON, _ICON))
            image = Image.frombytes("RGBA", drawn.size, pygame.image.tobytes(drawn, "RGBA"))
        else:
            image = Image.open(io.BytesIO(picture)).convert("RGBA")
    except (OSError, pygame.error) as error:
        raise GameFeaturesError(f"The game's icon cannot be read: {error}") from None
    image.resize((_ICON, _ICON), Image.Resampling.LANCZOS).save(file)
    return str(file)
