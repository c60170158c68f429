"""Says in plain words why uv found no set of versions, by following the newest of each."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import Distribution

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from gamefeatures_mods.game_distributions import GameDistribution
from gamefeatures_mods.indexes import Wheel
from gamefeatures_mods.needs import python_problem

ADD_AN_INDEX = "`gamefeatures mods index add PLACE` adds one."


def explain(
    requirements: Iterable[str],
    host: Mapping[str, GameDistribution],
    wheels_of: Callable[[str], Sequence[Wheel] | None],
    opened: Callable[[Wheel], Distribution],
) -> str:
    """Return the first need that cannot be met, or nothing if it is not that simple."""
    waiting = deque(("You asked for", Requirement(each)) for each in requirements)
    earlier: dict[str, list[tuple[str, SpecifierSet]]] = {}
    followed: set[tuple[str, frozenset[str]]] = set()
    while waiting:
        who, need = waiting.popleft()
        name = canonicalize_name(need.name)
        says = f"{who} {name}{need.specifier}"
        if need.url:
            return f"{says} from an address of its own. Mods come only from your indexes."
        if name in host:
            if not need.specifier.contains(host[name].version, prereleases=True):
                return f"{says}, but the game has {name} {host[name].version}, which must stay."
            continue
        if (wheels := wheels_of(name)) is None:
            return f"{says}, which is on none of your indexes. {ADD_AN_INDEX}"
        if not wheels:
            return f"{says}, which has no wheel for this Python and system."
        if not (fitting := _fitting(wheels, need.specifier)):
            versions = [*dict.fromkeys(str(each.version) for each in wheels)][-5:]
            return f"{says}, but only {name} {', '.join(versions)} can be used."
        is_pinned = any(each.operator in ("==", "===") for each in need.specifier)
        if fitting[-1].yanked and not is_pinned:
            return f"{says}, but its maker has withdrawn {name} {fitting[-1].version}."
        for other, specifier in earlier.setdefault(name, []):
            if not (fitting := _fitting(fitting, specifier)):
                return f"{says}. {other}. No version suits both."
        earlier[name].append((says, need.specifier))
        if (key := (name, frozenset(need.extras))) in followed:
            continue
        followed.add(key)
        label, distribution = f"{name} {fitting[-1].version}", opened(fitting[-1])
        if problem := python_problem(distribution.metadata, label):
            return problem
        try:
            needs = [Requirement(each) for each in distribution.requires or ()]
        except ValueError:
            return f"{label} has damaged metadata. Tell its author."
        for each in needs:
            extras = ({"extra": extra} for extra in ("", *need.extras))
            if not each.marker or any(map(each.marker.evaluate, extras)):
                waiting.append((f"{label} needs", each))
    return ""


def _fitting(wheels: Sequence[Wheel], specifier: SpecifierSet) -> list[Wheel]:
    return [each for each in wheels if specifier.contains(each.version, prereleases=True)]
