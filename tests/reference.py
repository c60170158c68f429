"""`python tests/reference.py` writes the reference pages from the docstrings."""

import dataclasses
import enum
import importlib
import inspect
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import griffe
import msgspec

ROOT = Path(__file__).resolve().parent.parent
PARTS = ("testing", "commands", "mirror", "modding", "state", "project", "wheels")
PAGES = {
    "core": ["gamefeatures", *(f"gamefeatures.{part}" for part in PARTS)],
    "plugins": [path.name for path in sorted(ROOT.glob("plugins/*/src/gamefeatures_*"))],
    "outpost": ["outpost"],
    "shooter": ["shooter_core", "shooter_dash", "shooter_grenades", "shooter_tests"],
}
MADE_FOR_YOU = {
    *("Abilities", "ActiveEffect", "Cause", "Explanation", "Fault", "Feature", "Game", "Launch"),
    *("Lease", "Level", "Listing", "Problem", "Request", "State", "UndoError", "World"),
    *("Commands", "Plan", "Space", "Streamer"),
}
"""Exported classes whose constructors are private."""
FOR_LAYERS = {
    "Scope": {
        "parent",
        "until",
        "presenter",
        "label",
        "detached_child",
        "check_open",
        "own",
        "owns",
    }
    | {"disown", "adopt", "end_with", "hand_to", "undo", "undo_newest", "ledger", "timed"}
    | {"bind_now"},
    "Owner": {"observer", "profiler"},
    "Commands": {"handle", "send", "deliver"},
    "Tags": {"held", "observer"},
    "TagQuery": {"holds"},
    "BaseWorld": {"kernel"},
    "State": {"objects", "classes"},
}
"""Members that only the kernel and its layers use."""
OPERATORS = {"__contains__", "__getitem__", "__iter__", "__len__", "__enter__", "__bool__"}


@dataclass
class Item:
    path: str
    shown: str
    doc: str
    needs_doc: bool = True
    members: list = dataclasses.field(default_factory=list)


@cache
def loader():
    loading = griffe.GriffeLoader(allow_inspection=False)
    for package in {name.partition(".")[0] for names in PAGES.values() for name in names}:
        loading.load(package)
    return loading


def source_of(path):
    found = loader().modules_collection[path]
    return found.final_target if found.is_alias else found


def doc_of(source):
    return source.docstring.value if source.docstring else ""


def signature(function, source=None):
    """Return a call as the reference shows it: with the source's annotations."""
    written = {each.name: each for each in source.parameters} if source else {}
    shown, starred = [], False
    for each in inspect.signature(function).parameters.values():
        if each.name == "self" or each.name.startswith("_"):
            continue
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        if each.kind is each.KEYWORD_ONLY and not starred:
            shown.append("*")
        starred |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        plain = isinstance(each.default, bool | int | float | str | tuple | None)
        default = "" if each.default is each.empty else repr(each.default) if plain else "..."
        annotation = each.name in written and written[each.name].annotation
        typed = f"{each.name}: {annotation}{default and f' = {default}'}"
        shown.append(
            stars + typed if annotation else stars + each.name + (default and f"={default}")
        )
    returns = f" -> {source.returns}" if source and str(source.returns) != "None" else ""
    return f"({', '.join(shown)}){returns}"


def is_public(owner, name):
    return name in OPERATORS or not (name[0] == "_" or name in FOR_LAYERS.get(owner.name, ()))


def members_of(path, cls, source, exported):
    """Yield a class's own members, and those that it takes from classes that are not exported."""
    seen = set()
    for owner in (source, *(base for base in source.mro() if base.path not in exported)):
        for name, member in owner.members.items():
            if name in seen or member.is_alias or not is_public(owner, name):
                continue
            seen.add(name)
            if member.is_function:
                shown = signature(getattr(cls, name), member)
            elif issubclass(cls, enum.Enum):
                shown = f" = {cls[name].value!r}"
            else:
                shown = f": {member.annotation}" if member.annotation else ""
            overrides = any(name in base.members for base in source.mro())
            runs = member.is_function or "property" in member.labels
            if doc_of(member) or not overrides:
                needs_doc = runs and name not in OPERATORS
                on_class = bool(member.labels & {"classmethod", "staticmethod"})
                shown = f"{source.name}." * on_class + name + shown
                yield Item(f"{path}.{name}", shown, doc_of(member), needs_doc)


def item_of(path, value, source, exported, constructible):
    name = path.rpartition(".")[2]
    if source.is_function:
        return Item(path, name + signature(value, source), doc_of(source))
    if not source.is_class:
        return Item(path, name, doc_of(source))
    record = dataclasses.is_dataclass(value) or issubclass(value, msgspec.Struct | tuple)
    own = source.all_members.get("__init__")
    shown = ""
    if constructible and (record or own):
        written = None if record else own.final_target if own.is_alias else own
        shown = signature(value, written)
    bases = [base.name for base in source.mro() if base.path in exported]
    doc = doc_of(source) + (f"\n\nA kind of `{bases[0]}`." if bases else "")
    members = list(members_of(path, value, source, exported))
    return Item(path, name + shown, doc if source.docstring else "", members=members)


def mentioned(source):
    """Yield the classes of ours that a public thing's annotations name."""
    parts = source.all_members.values() if source.is_class else [source]
    for part in (each.final_target if each.is_alias else each for each in parts):
        if not is_public(part.parent, part.name):
            continue
        annotation = part.returns if part.is_function else getattr(part, "annotation", None)
        names = annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ()
        for name in (each for each in names if isinstance(each, griffe.ExprName)):
            if name.canonical_path.partition(".")[0] in loader().modules_collection.members:
                found = source_of(name.canonical_path)
                yield from [found] if found.is_class else ()


@cache
def public_items():
    """Return each module's exported items, and the classes that are only reached through them."""
    modules = [importlib.import_module(name) for names in PAGES.values() for name in names]
    sources = {
        module: {n: source_of(f"{module.__name__}.{n}") for n in getattr(module, "__all__", ())}
        for module in modules
    }
    exported = {source.path for own in sources.values() for source in own.values()}
    known, surface = set(exported), {}
    for module, own in sources.items():
        items = [
            item_of(
                f"{module.__name__}.{n}", getattr(module, n), s, exported, n not in MADE_FOR_YOU
            )
            for n, s in own.items()
        ]
        pending, reached = list(own.values()), []
        for source in pending:
            for found in mentioned(source):
                if found.path not in known:
                    known.add(found.path)
                    pending.append(found)
                    cls = getattr(importlib.import_module(found.module.path), found.name)
                    path = f"{module.__name__}:reached.{found.name}"
                    reached.append(item_of(path, cls, found, exported, False))
        surface[module.__name__] = items, sorted(reached, key=lambda item: item.path)
    return surface


def undocumented():
    items = [each for groups in public_items().values() for group in groups for each in group]
    everything = (each for item in items for each in (item, *item.members))
    return [each.path for each in everything if each.needs_doc and not each.doc]


def page(title):
    lines = [
        f"# Python reference: {title}",
        "",
        "Written from the docstrings by `python tests/reference.py`. A class that shows no "
        "arguments is made for you, or takes none.",
    ]
    for module in PAGES[title]:
        items, reached = public_items()[module]
        for heading, group in ((module, items), (f"Reached through {module}", reached)):
            lines += ["", f"## {heading}"] if group else []
            if group and group is reached:
                lines += ["", "Their members are public. They cannot be imported."]
            for item in group:
                name = item.path.rpartition(".")[2]
                lines += ["", f"### {name}", ""]
                lines += [f"`{item.shown}`", ""] if item.shown != name else []
                lines += [item.doc.replace("\n    ", "\n- ")] + [""] * bool(item.members)
                for member in item.members:
                    doc = re.sub(r"\s+", " ", member.doc)
                    lines.append(f"- `{member.shown}` {doc}".rstrip())
    return "\n".join(lines) + "\n"


def page_path(title):
    return ROOT / "docs" / f"reference-{title}.md"


if __name__ == "__main__":
    for path in undocumented():
        print(f"{path} has no docstring.")
    for title in PAGES:
        page_path(title).write_text(page(title), encoding="utf-8", newline="\n")
