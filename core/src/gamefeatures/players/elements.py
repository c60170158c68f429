"""What a widget shows, in terms that a terminal, a test and any window library can all draw.

A `style` is a hint for whoever draws: words such as "title" or "dim", and a colour as "#rrggbb".
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gamefeatures.kernel.data.decode import FeatureFile


@dataclass(frozen=True)
class Text:
    """Plain text."""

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
    """A picture, by its `feature/path` or as the bytes of its file. As text it reads `alt`."""

    source: FeatureFile | bytes
    alt: str = ""
    style: str = ""
    size: tuple[float, float] | None = None
    """In the pixels of a screen that is 720 high. By default, the picture's own."""
    filled: float = 1.0
    """How much of it is lit, from the bottom up: a cooldown that is half over is 0.5."""


@dataclass(frozen=True)
class Button:
    """Something to click. As text it reads `[label]`."""

    label: str
    on_click: Callable[[], object]
    style: str = ""


@dataclass(frozen=True, init=False)
class _Group:
    """Several elements, laid out together."""

    children: tuple[Element, ...]
    style: str

    def __init__(self, *children: Element, style: str = "") -> None:
        object.__setattr__(self, "children", children)
        object.__setattr__(self, "style", style)


class Row(_Group):
    """Elements side by side. As text they share a line."""


class Column(_Group):
    """Elements one above another. As text each has its own line."""


@dataclass(frozen=True)
class Pin:
    """An element that is centred on something in the world, and takes no room in its slot."""

    child: Element
    actor_id: int | None = None
    """The actor that it follows. With none, it follows the player's pointer."""
    offset: tuple[float, float] = (0.0, 0.0)
    on_screen: bool = False
    """Whether it stays at the edge of the screen while its actor is out of view."""


Element = str | Text | Bar | Image | Button | Row | Column | Pin
"""What a widget's `view` may return."""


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
        case Pin():
            return as_text(element.child)
    raise TypeError(f"a view is made of strings and elements such as Text, not {element!r}")


def buttons(element: Element) -> Iterator[Button]:
    if isinstance(element, Button):
        yield element
    elif isinstance(element, Pin):
        yield from buttons(element.child)
    elif isinstance(element, Row | Column):
        for child in element.children:
            yield from buttons(child)
