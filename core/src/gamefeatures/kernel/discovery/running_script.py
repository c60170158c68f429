"""Gives whoever imports the program's own script the module that is running, not a second copy."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import lru_cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType


class _RunningScript(Loader):
    """Finds and loads the script under its file's name. Python knows it only as `__main__`."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not _is_named_as_the_script(fullname):
            return None
        spec = PathFinder.find_spec(fullname, path)
        return spec if spec and use_running_script(spec) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = sys.modules["__main__"]


_FINDER = _RunningScript()


def share_running_script() -> None:
    """From now on, importing the script by its name gives the running module."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def use_running_script(spec: ModuleSpec) -> bool:
    """If a spec is the script's, make it load the running module, and return True."""
    if not (spec.origin and _is_named_as_the_script(spec.name)):
        return False
    if is_script := Path(spec.origin).resolve() == Path(_script()).resolve():
        spec.loader = _FINDER
    return is_script


def _is_named_as_the_script(module: str) -> bool:
    return module.rpartition(".")[2] == _stem(_script())


def _script() -> str:
    return getattr(sys.modules.get("__main__"), "__file__", None) or ""


@lru_cache(1)
def _stem(file: str) -> str:
    """Every import of the process asks for it."""
    return Path(file).stem
