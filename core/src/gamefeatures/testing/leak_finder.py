"""Finds what keeps a closed world from being collected."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType

from gamefeatures.game.world import World
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.importer import lies_in

_MOST_OBJECTS = 200_000


def who_holds(world: World, feature: FeatureRecord) -> str:
    package = feature.source.package
    modules = [each for name, each in sys.modules.items() if package and lies_in(name, package)]
    for module in modules:
        for name, value in _variables(module):
            if _reaches([value], world):
                return (
                    f"{module.__file__} keeps a closed world alive, through `{name}`. "
                    "Keep state in a component or a service, not in a module or a class."
                )
    return "A closed world is still in memory. Something outside the game holds a part of it."


def _variables(module: ModuleType) -> Iterator[tuple[str, object]]:
    """Yield a module's own variables, and those of the classes that it defines."""
    for name, value in list(vars(module).items()):
        if isinstance(value, type) and value.__module__ == module.__name__:
            yield from ((f"{name}.{key}", each) for key, each in list(vars(value).items()))
        elif not name.startswith("__"):
            yield name, value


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
