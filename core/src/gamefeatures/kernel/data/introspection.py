"""What a class looks like to a data file: its keys and their annotations."""

import contextlib
import dataclasses
import functools
import inspect
import sys
import typing
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

TRANSIENT = "gamefeatures.transient"

F = TypeVar("F", bound=Callable[..., Any])


def _remembered(function: F) -> F:
    """Keep the answers on the class itself, so that they go when its code is unloaded."""
    name = f"__gamefeatures_{function.__name__}__"

    def answer(cls: type, *arguments: str) -> Any:
        answers = vars(cls).get(name)
        if answers is None:
            answers = {}
            with contextlib.suppress(TypeError):  # A built-in class takes no attribute.
                setattr(cls, name, answers)
        if arguments not in answers:
            answers[arguments] = function(cls, *arguments)
        return answers[arguments]

    return typing.cast(F, functools.wraps(function)(answer))


def is_record(annotation: object) -> bool:
    """Return whether a data file writes this type as a table of its fields."""
    return isinstance(annotation, type) and (
        dataclasses.is_dataclass(annotation) or issubclass(annotation, msgspec.Struct)
    )


@_remembered
def constructor_keys(cls: type) -> dict[str, bool]:
    """Return each argument of a record's constructor, and whether it is required."""
    if issubclass(cls, msgspec.Struct):
        # msgspec.structs.fields would evaluate every annotation, needed or not.
        names = cls.__struct_fields__
        defaults = (msgspec.NODEFAULT,) * len(names) + cls.__struct_defaults__
        return {
            name: default is msgspec.NODEFAULT
            for name, default in zip(names, defaults[len(defaults) - len(names) :], strict=True)
        }
    if not dataclasses.is_dataclass(cls):
        return {}
    missing = dataclasses.MISSING
    return {
        field.name: field.default is missing and field.default_factory is missing
        for field in dataclasses.fields(cls)
        if field.init
    }


def only_stores(cls: Any) -> bool:
    """Return whether constructing a class, and setting attributes, runs none of its own code."""
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    # A dataclass keeps its author's `__init__`. Only its code tells that from a generated one.
    code = getattr(cls.__init__, "__code__", None)
    is_generated = code is not None and code.co_qualname.startswith("__create_fn__")
    return (
        (is_generated or cls.__init__ is object.__init__)
        and (cls.__new__, cls.__setattr__) == (object.__new__, object.__setattr__)
        and not hasattr(cls, "__post_init__")
        and all(each.init or each.default_factory is dataclasses.MISSING for each in fields)
        and not any(hasattr(inspect.getattr_static(cls, e.name, None), "__set__") for e in fields)
    )


def plain_arguments(cls: type) -> frozenset[str] | None:
    """Return a constructor's arguments if it only stores them, and needs none."""
    keys, options = constructor_keys(cls), getattr(cls, "__dataclass_params__", None)
    is_generated = options.init if options else cls.__init__ is object.__init__  # type: ignore[misc]
    is_plain = is_generated and not hasattr(cls, "__post_init__") and not any(keys.values())
    return frozenset(keys) if is_plain else None


@_remembered
def state_fields(cls: type) -> dict[str, Any]:
    """Return the fields that hold state, each with its default or `dataclasses.MISSING`."""
    if issubclass(cls, msgspec.Struct):
        return dict.fromkeys(cls.__struct_fields__, dataclasses.MISSING)
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    own = {each.name: each.default for each in fields if not each.metadata.get(TRANSIENT)}
    return {**getattr(cls, "_also_state_", {}), **own}


@_remembered
def factories(cls: type) -> dict[str, Callable[[], Any]]:
    """Return the `default_factory` of each field that holds state and has one."""
    fields = getattr(cls, "__dataclass_fields__", {}).values()
    made = (each for each in fields if each.default_factory is not dataclasses.MISSING)
    return {each.name: each.default_factory for each in made if each.name in state_fields(cls)}


@_remembered
def steady_default(cls: type, name: str) -> Any:
    """Return what a field's factory makes, or `MISSING` if that is not the same twice."""
    with contextlib.suppress(Exception):  # An array has no single answer.
        if (made := factories(cls)[name]()) == factories(cls)[name]():
            return made
    return dataclasses.MISSING


@_remembered
def annotation_of(cls: type, key: str) -> Any:
    """Evaluate one annotation only: the others may name what is imported just for type checks."""
    for base in cls.__mro__:
        annotations = _own_annotations(base)
        if key in annotations:
            holder = type("holder", (), {"__annotations__": {key: annotations[key]}})
            module = sys.modules.get(base.__module__)
            names = {**vars(base), **(vars(module) if module else {})}
            names.pop(key, None)
            hint = typing.get_type_hints(holder, names, include_extras=True)[key]
            return typing.get_args(hint)[0] if typing.get_origin(hint) is typing.ClassVar else hint
    return Any


def field_type(cls: type, name: str) -> Any:
    """Return a field's type without `Annotated`, or `Any` if only a type checker can know it."""
    try:
        holder = type("holder", (), {"__annotations__": {name: annotation_of(cls, name)}})
    except NameError:
        return Any
    return typing.get_type_hints(holder)[name]


def _own_annotations(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    return dict(vars(cls).get("__annotations__", {}))
