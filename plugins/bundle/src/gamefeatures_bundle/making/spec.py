"""PyInstaller runs this file as its spec, beside a `job.json`. It freezes only Python itself."""

import importlib.metadata
import json
import os
import pkgutil
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis

# Python's own tests, demonstrations and installer.
_NOT_LIBRARY = {"antigravity", "ensurepip", "idlelib", "test", "tests", "turtledemo", "__main__"}
# Only tkinter needs the first, and a desktop's drivers need their own. The last two are GPL.
_OF_THE_SYSTEM = re.compile(
    r"lib(X\w+|xcb.*|fontconfig|freetype|png16|brotli\w+|bsd|md|readline|gdbm\w*)\.so.*"
)


def _modules(folder: Path, names: Iterable[str], above: str = "") -> Iterator[str]:
    for name in sorted({*names} - _NOT_LIBRARY):
        yield above + name
        inside = (each.name for each in pkgutil.iter_modules([str(folder / name)]))
        yield from _modules(folder / name, inside, f"{above}{name}.")


def _freeze() -> None:
    job = json.loads(Path("job.json").read_bytes())
    # Later wheels count on these beside Python, though nothing here may need them.
    beside = ("python3.dll", "vcruntime140*.dll", "msvcp140.dll")
    runtime = [(str(file), ".") for each in beside for file in Path(sys.base_prefix).glob(each)]
    others = {*importlib.metadata.packages_distributions(), "sitecustomize", "usercustomize"}
    found = Analysis(
        [job["script"]],
        binaries=[*map(tuple, job["binaries"]), *runtime],
        hiddenimports=[*_modules(Path(sysconfig.get_path("stdlib")), sys.stdlib_module_names)],
        excludes=[*(others - sys.stdlib_module_names), "test"],
        optimize=0,
    )
    # This one holds the maker's paths, so the bundle gets a clean copy.
    library = PYZ([each for each in found.pure if not each[0].startswith("_sysconfigdata")])
    # Windows gives a program either a console or none, so it gets one of each.
    kinds = {"game": False, "console": True} if sys.platform == "win32" else {"game": True}
    programs = [
        EXE(
            library,
            found.scripts,
            [("X utf8", None, "OPTION")],
            exclude_binaries=True,
            name=name,
            console=console,
            icon=job["icon"],
            contents_directory=job["inside"],
        )
        for name, console in kinds.items()
    ]
    binaries = [each for each in found.binaries if not _OF_THE_SYSTEM.fullmatch(each[0])]
    data = [each for each in found.datas if "tests" not in Path(each[0]).parts]
    COLLECT(*programs, binaries, data, name="frozen")
    copied = {to: os.fspath(source) for to, source, kind in binaries if kind != "SYMLINK"}
    Path("copied.json").write_text(json.dumps(copied), "utf-8")


_freeze()
