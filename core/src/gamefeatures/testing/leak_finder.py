"""Finds what keeps a closed world from being collected."""

from __future__ import annotations

import gc
import inspect
import re
import sys
from types import FunctionType, ModuleType

from gamefeatures.game.world import World
from gamefeatures.kernel.discovery.feature import FeatureRecord

_MOST_OBJECTS = 200_000


def who_holds(world: World, feature: FeatureRecord) -> str:
    package = feature.source.package
    modules = [
        m for name, m in sys.modules.items() if package and f"{name}.".startswith(f"{package}.")
    ]
    for module in modules:
        for name, value in list(vars(module).items()):
            own = getattr(value, "__module__", None) == module.__name__
            roots = list(vars(value).values()) if own and isinstance(value, type) else [value]
            if not name.startswith("__") and _reaches(roots, world):
                return (
                    f"{_defined_at(module, name)} keeps a closed world alive, through `{name}`. "
                    "Keep state in a component or a service, not in a module or a class."
                )
    return "A closed world is still in memory. Something outside the game holds a part of it."


def _reaches(roots: list[object], goal: object) -> bool:
    seen: set[int] = set()
    while roots and len(seen) < _MOST_OBJECTS:
        each = roots.pop()
        if each is goal:
            return True
        if id(each) not in seen and not isinstance(each, ModuleType | type):
            seen.add(id(each))
            # A function's globals would lead to everything.
            if isinstance(each, FunctionType):
                roots += [each.__closure__, each.__defaults__]
            else:
                roots += gc.get_referents(each)
    return False


def _defined_at(module: ModuleType, name: str) -> str:
    try:
        lines = inspect.getsource(module).splitlines()
    except (OSError, TypeError):
        return module.__name__
    pattern = re.compile(rf"(class |def )?{re.escape(name)}\b")
    number = next((n for n, line in enumerate(lines, 1) if pattern.match(line)), 1)
    return f"{module.__file__}:{number}"
