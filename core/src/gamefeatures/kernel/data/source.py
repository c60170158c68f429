"""What a world's data is made from."""

from collections.abc import Mapping
from typing import Any, Protocol

from gamefeatures.kernel.data.edits import Edit
from gamefeatures.kernel.data.patches import Patch


class Library(Protocol):
    """The data of all registered features, unpatched. A full id is `feature/kind/name`."""

    @property
    def revision(self) -> int:
        """Changes when features are registered or unregistered."""

    def full_id(self, data_id: str, cls: type | None = None) -> str: ...

    def full_ids(self, feature: str) -> Mapping[str, list[str]]:
        """Return those of a feature's data files by kind, in name order."""

    def has(self, full_id: str) -> bool: ...

    def is_of(self, full_id: str, cls: type) -> bool: ...

    def reaches(self, patch: Patch, full_id: str) -> bool:
        """Return whether a patch with a `*` means a file. Two games may share a kind's name."""

    def table(self, full_id: str) -> dict[str, Any]: ...

    def build(self, full_id: str, table: dict[str, Any]) -> object: ...

    def defaults(self, feature: str) -> Mapping[str, Any]: ...

    def patched_settings(
        self, settings: Mapping[str, Any], patch: Patch
    ) -> tuple[dict[str, Any], list[Edit]]: ...

    def is_registered(self, feature: str) -> bool: ...

    def name_of_class(self, cls: type) -> str:
        """Return a name that is the same after a reload, and in every process."""

    def class_named(self, name: str) -> type | None:
        """Find a class of the core or of a loaded feature. Nothing is imported for it."""
