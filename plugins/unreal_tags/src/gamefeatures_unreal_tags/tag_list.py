"""The tags and redirects that were found in a file."""

from dataclasses import dataclass, field

from gamefeatures import DataError, check_tag


@dataclass
class TagList:
    """Names are compared without case, as tags are. The first spelling is kept."""

    tags: dict[str, str] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    _spellings: dict[str, str] = field(default_factory=dict)

    def add_tag(self, tag: str, comment: str) -> None:
        name = self._spelt(tag)
        self.tags[name] = self.tags.get(name) or comment

    def remove_tag(self, tag: str) -> None:
        self.tags.pop(self._spelt(tag), None)

    def add_redirect(self, old: str, new: str) -> None:
        old, new = self._spelt(old), self._spelt(new)
        if old == new:
            return
        step = new
        while step := self.redirects.get(step, ""):
            if step == old:
                raise DataError(f'redirecting "{old}" to "{new}" leads back to "{old}".')
        if self.redirects.setdefault(old, new) != new:
            raise DataError(f'"{old}" is redirected to both "{self.redirects[old]}" and "{new}".')

    def remove_redirect(self, old: str) -> None:
        self.redirects.pop(self._spelt(old), None)

    def _spelt(self, tag: str) -> str:
        name = check_tag(tag.strip())
        return self._spellings.setdefault(name.casefold(), name)
