"""What is on, the order and the settings: the part of `gamefeatures.toml` that a pack holds."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from gamefeatures import normal_name
from gamefeatures.project import ProjectEditor, edit_project

Keys = tuple[str, ...]
Table = dict[str, Any]

_SECRET = re.compile(r"pass(word|phrase)|secret|token|credential|(api|access|private)_?key")
_PLACE = re.compile(r"[A-Za-z]:[/\\]|[~\\]|\.\.?[/\\]|.*://|[\w.]+:[A-Za-z_][\w.]*\Z")
"""A path or a URL; or "module:Name", which is where some code is."""


class Edit(msgspec.Struct, frozen=True):
    """One value's change. None stands for no value."""

    keys: Keys
    old: Any
    new: Any

    def reversed(self) -> "Edit":
        """Return the edit that undoes it."""
        return Edit(self.keys, self.new, self.old)


def shareable(table: Table, personal: Mapping[str, Collection[str]]) -> tuple[Table, list[str]]:
    """Return what a pack may hold of a project file, and the keys of choices that it may not.

    `personal` has each known feature, with what of it each machine chooses for itself.
    """
    kept: Table = {}
    left_out = []
    for keys, value in _leaves(table):
        match keys[2:] if keys[0] == "experiences" else keys:
            case ("order" | "enable" | "disable",) if _is_list_of_names(keys):
                names = value if isinstance(value, list) else []
                value = [e for e in names if isinstance(e, str) and re.fullmatch(r"\w[\w-]*", e)]
            case ("settings" | "patches" as kind, target, _, *_):
                owner, _, name = normal_name(target).partition("/")
                name = "settings" if kind == "settings" else name.rpartition("/")[2]
                is_personal = name in personal.get(owner, ()) or (owner, name) == ("*", "settings")
                if is_personal or _is_private(keys[-1], value, personal):
                    left_out.append(".".join(keys))
                    continue
            case _:
                continue
        holder = kept
        for key in keys[:-1]:
            holder = holder.setdefault(key, {})
        holder[keys[-1]] = value
    return kept, left_out


def edits_for_pack(own: Table, last: Table, new: Table, features: Collection[str]) -> list[Edit]:
    """Return the edits that put a pack's choices in the place of the last pack's.

    What only the player chose stays. `features` are the pack's, which are on unless it says not.
    """
    mine, old, theirs = (dict(_leaves(each)) for each in (own, last, new))
    edits = []
    for keys in {**mine, **theirs}:
        was = mine.get(keys)
        if _is_list_of_names(keys):
            said = [*old.get(keys, ()), *theirs.get(keys, ())]
            if keys != ("order",):
                said += features if keys[-1] == "disable" else ()
                said += theirs.get(
                    (*keys[:-1], "enable" if keys[-1] == "disable" else "disable"), ()
                )
            others = [e for e in was or () if normal_name(e) not in map(normal_name, said)]
            value = [*theirs.get(keys, ()), *others] or (was if was == [] else None)
        else:
            value = theirs.get(keys, None if was == old.get(keys) else was)
        if value != was:
            edits.append(Edit(keys, was, value))
    return edits


def edits_to_forget(own: Table, features: Collection[str]) -> list[Edit]:
    """Return the edits that take features off the lists, where they would bring notices."""
    return [
        Edit(keys, names, others or None)
        for keys, names in _leaves(own)
        if _is_list_of_names(keys)
        if (others := [each for each in names if normal_name(each) not in features]) != names
    ]


def try_edits(project_file: Path, edits: Sequence[Edit]) -> None:
    """Raise a DataError if edits could not be made. Nothing is written."""
    _edit(ProjectEditor(project_file), edits)


def make_edits(project_file: Path, edits: Sequence[Edit]) -> None:
    """Make edits, but for those whose value the player has changed since they were planned."""
    if edits:
        with edit_project(project_file) as editor:
            _edit(editor, edits)


def _edit(editor: ProjectEditor, edits: Sequence[Edit]) -> None:
    now = dict(_leaves(editor.table()))
    ordered = sorted(edits, key=lambda each: each.new is not None)  # A table may become a value.
    editor.put({each.keys: each.new for each in ordered if now.get(each.keys) == each.old})


def _is_list_of_names(keys: Keys) -> bool:
    return keys == ("order",) or keys[::2] in (
        ("experiences", "enable"),
        ("experiences", "disable"),
    )


def _is_private(key: str, value: Any, features: Collection[str]) -> bool:
    if isinstance(value, dict):
        return any(_is_private(name, each, features) for name, each in value.items())
    if isinstance(value, list):
        return any(_is_private(key, each, features) for each in value)
    if not isinstance(value, str):
        return value is None or normal_name(key).endswith("password")
    # "/shooter_maps/warehouse" is a map, and no path.
    is_path = value.startswith("/") and normal_name(value.split("/")[1]) not in features
    return bool(is_path or _PLACE.match(value) or _SECRET.search(normal_name(key)))


def _leaves(table: Table, above: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key), value
