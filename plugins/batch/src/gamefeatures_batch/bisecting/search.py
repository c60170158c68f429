"""The search for the fewest suspects with which a game fails. It knows nothing of games."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, Literal, TypeVar

F = TypeVar("F", bound=Hashable)

Requirements = Mapping[str, Sequence[str]]
Verdict = Literal["found", "never", "always", "sometimes"]

_REPEATS = 3


@dataclass(frozen=True)
class Finding(Generic[F]):
    """How a search ended."""

    verdict: Verdict
    on: frozenset[str]
    """The suspects that are on in the trial that shows it."""
    failure: F | None = None
    culprits: tuple[str, ...] = ()


def with_requirements(names: Iterable[str], requires: Requirements) -> frozenset[str]:
    """Return these, and all that they require, directly or not."""
    found = list(dict.fromkeys(names))
    for name in found:
        found += [each for each in requires.get(name, ()) if each not in found]
    return frozenset(found)


def search(
    suspects: Sequence[str], requires: Requirements, trial: Callable[[frozenset[str]], Sequence[F]]
) -> Finding[F]:
    """`trial` plays with just some suspects on, and returns its failures, the earliest first."""
    everyone, nobody = frozenset(suspects), frozenset[str]()
    known = cache(trial)
    first, second = known(everyone), trial(everyone)
    if not (first or second):
        return Finding("never", everyone)
    steady = [each for each in first if each in second]
    if not steady:
        return Finding("sometimes", everyone, (first or second)[0])
    # What the bare game does wrong must not hide what a suspect adds to it.
    failure = next((each for each in steady if each not in known(nobody)), None)
    if failure is None:
        return Finding("always", nobody, steady[0])

    def on(names: Iterable[str]) -> frozenset[str]:
        return with_requirements(names, requires) & everyone

    # What is required comes first, so it is tried without the suspects that bring it along.
    ordered = sorted(suspects, key=lambda name: len(on([name])))
    culprits = _fewest(ordered, lambda names: failure in known(on(names)))
    # One trial that went the other way by chance would have led the search to an innocent.
    is_sure = all(failure in trial(on(culprits)) for _ in range(_REPEATS)) and not any(
        failure in trial(on(set(culprits) - {each})) for each in culprits
    )
    if not is_sure:
        return Finding("sometimes", everyone, failure)
    return Finding("found", on(culprits), failure, tuple(sorted(culprits)))


def _fewest(suspects: list[str], fails: Callable[[list[str]], bool]) -> list[str]:
    """The shortest start of the list that fails ends in a culprit. The others come before it."""
    found: list[str] = []

    def fails_with(count: int) -> bool:
        return fails(found + suspects[:count])

    while suspects and not fails(found):
        count = bisect_left(range(len(suspects)), True, lo=1, key=fails_with)
        found.append(suspects[count - 1])
        suspects = suspects[: count - 1]
    # Where one suspect hides another's failure, the halving can pick up more than it needs.
    while spare := next((e for e in found if fails([n for n in found if n != e])), None):
        found.remove(spare)
    return found
