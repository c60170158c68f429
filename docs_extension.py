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

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        _hide_private_fields(pkg)


def _hide_private_fields(module: griffe.Module) -> None:
    """Take them out of dataclasses' signatures."""
    for member in module.members.values():
        if isinstance(member, griffe.Module):
            _hide_private_fields(member)
        elif isinstance(member, griffe.Class):
            init = member.members.get("__init__")
            if isinstance(init, griffe.Function):
                shown = (each for each in init.parameters if not each.name.startswith("_"))
                init.parameters = griffe.Parameters(*shown)
