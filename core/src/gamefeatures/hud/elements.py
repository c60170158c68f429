"""What a widget shows, in terms that a terminal, a test and any window library can all draw."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """Plain text. `style` is a hint for whoever draws it, such as "title" or "dim"."""

    text: str
    style: str = ""


@dataclass(frozen=True)
class Bar:
    """A meter. As text it reads `label value / maximum`."""

    value: float
    maximum: float = 1.0
    label: str = ""
    style: str = ""


@dataclass(frozen=True)
class Image:
    """A picture, by its `feature/path`. As text it reads `alt`."""

    source: str
    alt: str = ""


@dataclass(frozen=True)
class Button:
    """Something to click. As text it reads `[label]`."""

    label: str
    on_click: Callable[[], object]


@dataclass(frozen=True, init=False)
class _Group:
    children: tuple[Element, ...]

    def __init__(self, *children: Element) -> None:
        object.__setattr__(self, "children", children)


class Row(_Group):
    """Elements side by side. As text they share a line."""


class Column(_Group):
    """Elements one above another. As text each has its own line."""


Element = str | Text | Bar | Image | Button | Row | Column


def as_text(element: Element) -> str:
    match element:
        case str():
            return element
        case Text():
            return element.text
        case Bar():
            return f"{element.label} {element.value:g} / {element.maximum:g}".strip()
        case Image():
            return element.alt
        case Button():
            return f"[{element.label}]"
        case Row() | Column():
            gap = "  " if isinstance(element, Row) else "\n"
            return gap.join(filter(None, map(as_text, element.children)))
    raise TypeError(f"a view is made of strings and elements such as Text, not {element!r}")


def buttons(element: Element) -> Iterator[Button]:
    if isinstance(element, Button):
        yield element
    elif isinstance(element, Row | Column):
        for child in element.children:
            yield from buttons(child)
