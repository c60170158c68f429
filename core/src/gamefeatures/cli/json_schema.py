"""JSON Schemas of data files, from the same annotations that decoding follows."""

from __future__ import annotations

import inspect
import math
import sys
import types
import typing
from collections import abc
from enum import Enum
from functools import partial
from typing import Annotated, Any, Literal

import msgspec

from gamefeatures.kernel.data.decode import ANY_FILE, Refers
from gamefeatures.kernel.data.introspection import annotation_of, constructor_keys, is_record
from gamefeatures.kernel.data.prototypes import Declarable
from gamefeatures.kernel.discovery.importer import lies_in
from gamefeatures.kernel.discovery.manifest import Requirement
from gamefeatures.kernel.features.action import Action
from gamefeatures.kernel.features.library import DataLibrary
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.templates import ActorTemplate

Schema = dict[str, Any]

_LEAVES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "pattern": "pattern"}


class SchemaMaker:
    """The maker of one JSON Schema. It knows the classes that are imported under `packages`."""

    def __init__(
        self,
        library: DataLibrary,
        packages: abc.Collection[str],
        ids: abc.Callable[[str], list[str]],
    ) -> None:
        self._library, self._packages, self._ids = library, packages, ids
        self._definitions: dict[str, Schema] = {}

    def document(self, title: str, cls: type, **overrides: Any) -> Schema:
        """`overrides` gives the true types of keys that are decoded only later."""
        root = self._record(cls, overrides) if cls is not ActorTemplate else self._template()
        head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
        return head | root | {"definitions": self._definitions}

    def _of(self, annotation: Any) -> Schema:
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin is Annotated:
            return self._annotated(self._of(arguments[0]), arguments[1:])
        if origin in (typing.Union, types.UnionType):
            options = [self._of(each) for each in arguments if each is not type(None)]
            return options[0] if len(options) == 1 else {"anyOf": options}
        if origin is Literal:
            return {"enum": list(arguments)}
        if origin is type:
            return _suggesting(
                [n for cls in self._subclasses(arguments[0]) for n in self._names(cls)]
            )
        if origin is abc.Callable or annotation in (type, Requirement):
            return {"type": "string"}
        if origin in (dict, abc.Mapping):
            return {"type": "object", "additionalProperties": self._of(arguments[1])}
        if origin is tuple and arguments[-1] is not Ellipsis:
            size = len(arguments)
            return {
                "type": "array",
                "items": [*map(self._of, arguments)],
                "minItems": size,
                "maxItems": size,
            }
        if origin in (tuple, list, set, frozenset, abc.Sequence):
            return {"type": "array", "items": self._of(arguments[0])}
        return self._of_class(annotation) if isinstance(annotation, type) else {}

    def _of_class(self, cls: type) -> Schema:
        if issubclass(cls, Enum):
            return {"enum": [each.value for each in cls]}
        if cls in _LEAVES:
            return {"type": _LEAVES[cls]}
        if cls is ActorTemplate:
            return self._defined(cls, "", self._template)
        if issubclass(cls, Declarable | Action):
            return self._defined(cls, "any ", lambda: self._chosen_by_type(cls))
        return self._defined(cls, "", lambda: self._record(cls, {})) if is_record(cls) else {}

    def _defined(self, cls: type, prefix: str, make: abc.Callable[[], Schema]) -> Schema:
        name = f"{prefix}{cls.__module__}.{cls.__name__}".replace(" ", "-")
        if name not in self._definitions:
            self._definitions[name] = {}  # It may contain itself.
            self._definitions[name] = make()
        return {"$ref": f"#/definitions/{name}"}

    def _record(self, cls: type, overrides: dict[str, Any]) -> Schema:
        keys, properties = constructor_keys(cls), {}
        for key in (*keys, *getattr(cls, "_settable_", ()), *overrides):
            try:
                properties[key] = self._of(overrides.get(key) or annotation_of(cls, key))
            except NameError:
                properties[key] = {}
        doc = inspect.cleandoc(vars(cls).get("__doc__") or "")
        return {
            "type": "object",
            **({"description": doc} if doc and not doc.startswith(f"{cls.__name__}(") else {}),
            "properties": properties,
            "required": [key for key, required in keys.items() if required],
            "additionalProperties": False,
        }

    def _chosen_by_type(self, base: type, shared: dict[str, Any] | None = None) -> Schema:
        cases = []
        for cls in self._subclasses(base):
            # With its `type`, it has other keys than as the annotation of someone's field.
            fields = self._defined(
                cls, "named ", partial(self._record, cls, {"type": str, **(shared or {})})
            )
            named = {
                "type": "object",
                "properties": {"type": {"enum": self._names(cls)}},
                "required": ["type"],
            }
            cases.append({"if": named, "then": fields})
        names = self._of(type[base])
        table = {
            "type": "object",
            "properties": {"type": names},
            **({"allOf": cases} if cases else {}),
        }
        return table if shared else {"anyOf": [names, table | {"required": ["type"]}]}

    def _template(self) -> Schema:
        own = {
            key: annotation_of(ActorTemplate, key)
            for key in ("name", "position", "tags", "components")
        }
        schema = self._chosen_by_type(Actor, own)
        schema["properties"] |= {key: self._of(annotation) for key, annotation in own.items()}
        return schema

    def _annotated(self, schema: Schema, marks: tuple[object, ...]) -> Schema:
        for mark in marks:
            if isinstance(mark, msgspec.Meta):
                values = {theirs: getattr(mark, ours) for ours, theirs in _BOUNDS.items()}
                schema |= {k: v for k, v in values.items() if v not in (None, math.inf)}
            elif isinstance(mark, Refers) and mark.kind != ANY_FILE:
                declared = self._library.names.declarations()
                known = {"tags": declared.tags.values(), "attributes": declared.attributes.values()}
                schema = _suggesting(known.get(mark.kind) or self._ids(mark.kind))
        return schema

    def _subclasses(self, base: type) -> list[type]:
        builtins, found = self._library.names.builtins, [base]
        for name in builtins.names:
            builtins.find(name)  # They are imported on first use.
        for cls in found:
            subclasses: list[type] = type.__subclasses__(cls)
            found += [each for each in subclasses if each not in found]
        return [cls for cls in found if self._names(cls)]

    def _names(self, cls: type) -> list[str]:
        """Return the ways in which a file can name a class, the shortest first."""
        if (
            self._library.names.builtins.find(cls.__name__) is cls
            and cls.__name__ in self._library.names.builtins.names
        ):
            return [cls.__name__]
        parts = cls.__module__.split(".")
        modules = (".".join(parts[:n]) for n in range(1, len(parts) + 1))
        holders = [m for m in modules if getattr(sys.modules.get(m), cls.__name__, None) is cls]
        is_offered = any(
            lies_in(cls.__module__, each) for each in self._packages
        ) and not cls.__name__.startswith("_")
        return [f"{module}:{cls.__name__}" for module in holders] if is_offered else []


def _suggesting(names: abc.Iterable[str]) -> Schema:
    """An editor offers these. Others may be right too: they may be in the file's own feature."""
    known = sorted(set(names))
    return {"anyOf": [{"enum": known}, {"type": "string"}]} if known else {"type": "string"}
