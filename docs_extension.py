"""Keeps out of the Python reference the members that only look public."""

from typing import Any

import griffe


class HideInternals(griffe.Extension):
    """Hides a member whose docstring says `:meta private:`, and an override that has none."""

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        inherited = {name for base in cls.mro() for name in base.members} - {"__init__"}
        for name, member in list(cls.members.items()):
            if member.is_alias:
                continue
            text = member.docstring.value if member.docstring else ""
            if ":meta private:" in text or (not text and name in inherited):
                cls.del_member(name)
            elif isinstance(member, griffe.Attribute) and member.labels == {"instance-attribute"}:
                member.value = None  # What `__init__` assigns is no default, and names internals.
