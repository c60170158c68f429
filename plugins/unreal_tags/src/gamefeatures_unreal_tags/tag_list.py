"""The tags and redirects that were found in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from gamefeatures import DataError, GameFeaturesError, check_tag

# As long a chain as the core follows.
_MOST_REDIRECTS = 100


@dataclass
class TagList:
    """Names are compared without case, as tags are. The first spelling is kept."""

    tags: dict[str, str] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """Where each entry that could not be converted is, and why."""
    _spellings: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def entry(self, label: str, line: int) -> Iterator[None]:
        """Let a DataError cost only the entry that is being read."""
        try:
            yield
        except DataError as error:
            self.left_out.append(f"{label}, line {line}: {error}")

    def add_tag(self, tag: str, comment: str) -> None:
        name = self._spelt(tag)
        self.tags[name] = self.tags.get(name) or comment

    def remove_tag(self, tag: str) -> None:
        self.tags.pop(self._spelt(tag), None)

    def add_redirect(self, old: str, new: str) -> None:
        old, new = self._spelt(old), self._spelt(new)
        if old == new:
            return
        if old in self._chain(new):
            raise DataError(f'redirecting "{old}" to "{new}" leads back to "{old}".')
        if self.redirects.setdefault(old, new) != new:
            raise DataError(f'"{old}" is redirected to both "{self.redirects[old]}" and "{new}".')

    def remove_redirect(self, old: str) -> None:
        self.redirects.pop(self._spelt(old), None)

    def check_chains(self) -> None:
        for old in self.redirects:
            self._chain(old)

    def _chain(self, tag: str) -> list[str]:
        chain = [tag]
        while chain[-1] in self.redirects:
            if len(chain) > _MOST_REDIRECTS:
                # No DataError, because a limit refuses the whole file.
                raise GameFeaturesError(
                    f'"{tag}" is redirected more than the limit of {_MOST_REDIRECTS} times.'
                )
            chain.append(self.redirects[chain[-1]])
        return chain

    def _spelt(self, tag: str) -> str:
        name = check_tag(tag.strip())
        return self._spellings.setdefault(name.casefold(), name)
