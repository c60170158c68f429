"""Hierarchical tags, such as `Status.Sprinting`: their grammar, counted sets and queries."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Annotated, Protocol

import msgspec

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.files import MAX_NESTING
from gamefeatures.kernel.base.listeners import Listeners, Report
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.decode import Refers

Tag = Annotated[str, Refers("tags")]
"""A string field that a data file may only fill with a declared tag."""

_FORBIDDEN = re.compile(r"""[\s"',\x00-\x1f\x7f]""")


def check_tag(tag: str) -> str:
    """Return a tag as a plain string, refusing a malformed one. A string enum gives its value."""
    if not isinstance(tag, str):
        raise DataError(f"A tag is a string such as 'Status.Sprinting', not {tag!r}.")
    return _checked(str.__str__(tag))


@lru_cache(maxsize=4096)
def _checked(text: str) -> str:
    if found := _FORBIDDEN.search(text):
        raise DataError(f"{text!r} is not a tag: it holds {found[0]!r}.")
    if text.count(".") >= MAX_NESTING:
        raise DataError(f"{text[:40]!r}... is not a tag: it has over {MAX_NESTING} segments.")
    if "" in text.split("."):
        raise DataError(f"{text!r} is not a tag: it has an empty segment.")
    return text


def tag_key(tag: str) -> str:
    """Return the form in which tags are compared."""
    return check_tag(tag).casefold()


def lineage(tag: str) -> Iterator[str]:
    """Yield a tag, then its parent, and so on."""
    while tag:
        yield tag
        tag = tag.rpartition(".")[0]


def as_tags(tags: str | Iterable[str]) -> tuple[str, ...]:
    """Accept one tag where several may stand, since `("A.B")` is an easy slip."""
    return (tags,) if isinstance(tags, str) else tuple(tags)


def is_under(tag: str, parent: str) -> bool:
    """Return whether `tag` is `parent` or one of its descendants."""
    return f"{tag.casefold()}.".startswith(f"{parent.casefold()}.")


def any_under(tags: Iterable[str], parents: Iterable[str]) -> bool:
    return any(is_under(tag, parent) for parent in as_tags(parents) for tag in tags)


class TagQuery(msgspec.Struct, frozen=True, kw_only=True):
    """A question about an actor's tags, for `tags.matches`. Every part that is given must hold.

    Each term is a tag, or another query.
    """

    all: tuple[Tag | TagQuery, ...] = ()
    """Each of these terms must hold."""
    any: tuple[Tag | TagQuery, ...] | None = None
    """At least one of these must hold. An empty list never matches, and None asks nothing."""
    none: tuple[Tag | TagQuery, ...] = ()
    """None of these terms may hold."""

    def __post_init__(self) -> None:
        for terms in (self.all, self.any or (), self.none):
            if isinstance(terms, str):
                raise DataError(f"The parts of a TagQuery are lists. Write [{terms!r}].")
            for term in terms:
                if not isinstance(term, TagQuery):
                    check_tag(term)

    def holds(self, has: Callable[[str], bool]) -> bool:
        """Answer it, given a test for one tag. :meta private:"""

        def check(term: str | TagQuery) -> bool:
            return has(term) if isinstance(term, str) else term.holds(has)

        return (
            all(map(check, self.all))
            and (self.any is None or any(map(check, self.any)))
            and not any(map(check, self.none))
        )


class Bearer(Protocol):
    """What carries a set of tags."""

    @property
    def scope(self) -> Scope: ...


class Tags:
    """An actor's tags. Each is counted, implies its parents, and ignores case."""

    __slots__ = ("_bearer", "_exact", "_listeners", "_report", "counts", "observer")

    def __init__(self, bearer: Bearer, report: Report) -> None:
        """:meta private:"""
        self._report = report
        self._bearer = bearer
        self.counts: dict[str, int] = {}
        """Of each held tag and its parents, in lower case. :meta private:"""
        self._exact: dict[str, list[str]] = {}
        self._listeners: dict[str, Listeners] = {}
        self.observer: Callable[[str], None] | None = None
        """Is told of each tag that is added or removed. :meta private:"""

    def add(self, scope: Scope, tag: str) -> None:
        """Hold `tag` until `scope` or the actor ends."""
        name = check_tag(tag)
        what = f"{name} on {type(self._bearer).__name__}"
        scope.record("tag", what, lambda: self._count(name, -1), self._bearer.scope)
        self._count(name, +1)

    def has(self, tag: str, *, exact: bool = False) -> bool:
        """Return whether `tag` is held, or, unless `exact`, one of its descendants."""
        return tag.casefold() in (self._exact if exact else self.counts)

    def has_all(self, tags: Iterable[str]) -> bool:
        """Return whether every one of `tags` is held. True for an empty list."""
        return all(map(self.has, as_tags(tags)))

    def has_any(self, tags: Iterable[str]) -> bool:
        """Return whether one of `tags` is held. False for an empty list."""
        return any(map(self.has, as_tags(tags)))

    def count(self, tag: str) -> int:
        """Return how many times `tag` and its descendants are held."""
        return self.counts.get(tag.casefold(), 0)

    def matches(self, query: TagQuery) -> bool:
        """Return whether the tags satisfy a query."""
        return query.holds(self.has)

    def on_change(self, scope: Scope, tag: str, listener: Callable[[bool], object]) -> None:
        """Call `listener(True)` when `has(tag)` becomes true, and `listener(False)` when false."""
        key = tag_key(tag)
        listeners = self._listeners.setdefault(key, Listeners(self._report))
        listeners.add(scope, self._on_edge(key, listener), check_tag(tag), self._bearer.scope)

    def held(self) -> list[str]:
        """Return each tag as often as it is held. :meta private:"""
        return [name for names in self._exact.values() for name in names]

    def __contains__(self, tag: str) -> bool:
        """Return whether `tag` or one of its descendants is held, as `has` does."""
        return self.has(tag)

    def __iter__(self) -> Iterator[str]:
        """Iterate over the tags that were added, sorted, each once and without its parents."""
        return iter([self._exact[key][0] for key in sorted(self._exact)])

    def __len__(self) -> int:
        """Return how many different tags were added."""
        return len(self._exact)

    def __repr__(self) -> str:
        return f"Tags({list(self)})"

    def _on_edge(self, key: str, listener: Callable[[bool], object]) -> Callable[[], None]:
        # An earlier listener may change the tag again, so each is told only what is true now.
        told = key in self.counts

        def tell() -> None:
            nonlocal told
            if told != (key in self.counts):
                told = not told
                listener(told)

        tell.__qualname__ = getattr(listener, "__qualname__", "listener")
        return tell

    def _count(self, name: str, change: int) -> None:
        key = name.casefold()
        if change > 0:
            self._exact.setdefault(key, []).append(name)
        else:
            self._exact[key].remove(name)
            if not self._exact[key]:
                del self._exact[key]
        flipped = []
        for level in lineage(key):
            before = self.counts.pop(level, 0)
            if after := before + change:
                self.counts[level] = after
            if not (before and after) and level in self._listeners:
                flipped.append(self._listeners[level])
        if self.observer is not None:
            self.observer(key)
        for listeners in flipped:
            listeners.notify()
