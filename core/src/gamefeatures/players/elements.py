"""What a widget shows, in terms that a terminal, a test and any window library can all draw.

A `style` is a hint for whoever draws: words such as "title" or "dim", and a colour as "#rrggbb".
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real

from gamefeatures.kernel.data.decode import FeatureFile


@dataclass(frozen=True)
class Text:
    """Plain text."""

    text: str
    """What to show. It is never read as markup."""
    style: str = ""
    """Words for whatever draws it, such as "small", "title", "warning" or "#rrggbb"."""


@dataclass(frozen=True)
class Bar:
    """A meter. As text it reads `label value / maximum`."""

    value: float
    """How full it is, from 0 to `maximum`."""
    maximum: float = 1.0
    """The value at which it is full."""
    label: str = ""
    """What it measures, such as "Health"."""
    style: str = ""
    """Words for whatever draws it, such as "thin", "wide", "good" or "#rrggbb"."""


@dataclass(frozen=True)
class Image:
    """A picture, by its `feature/path` or as the bytes of its file. As text it reads `alt`."""

    source: FeatureFile | bytes
    """The picture's `feature/path`, or the bytes of an image file."""
    alt: str = ""
    """Text that stands for the picture where none can be drawn, as in a test."""
    style: str = ""
    """Words for whatever draws it: "dim", or "tint" with a colour."""
    size: tuple[float, float] | None = None
    """Width and height, in pixels of a screen that is 720 high. By default, the picture's own."""
    filled: float = 1.0
    """How much of it is lit, from the bottom up: a cooldown that is half over is 0.5."""


@dataclass(frozen=True)
class Button:
    """Something to click. As text it reads `[label]`."""

    label: str
    """The text on it. `hud.click` finds the button by this."""
    on_click: Callable[[], object]
    """Called when the player presses it. To change the game, send a command from here."""
    style: str = ""
    """Words for whatever draws it, such as "primary", "small", "wide" or "disabled"."""
    face: Element = ""
    """What is drawn in place of the label, such as a picture with a price."""


@dataclass(frozen=True)
class Slider:
    """A number to choose. As text it reads `[label: value]`."""

    label: str
    """The text beside it. `hud.enter` finds the slider by this."""
    value: float
    """The number to show. The slider does not store it: the widget does."""
    on_change: Callable[[float], object]
    """Called with the number that the player has chosen."""
    minimum: float = 0
    """The lowest number that can be chosen."""
    maximum: float = 1
    """The highest number that can be chosen."""
    step: float = 0
    """The distance between the values that can be chosen. With 0, any can."""
    style: str = ""
    """Words for whatever draws it, such as "wide", "percent" or "disabled"."""

    def __post_init__(self) -> None:
        # Here it is the widget's fault. At the first key it would be the window's crash.
        numbers = self.value, self.minimum, self.maximum, self.step
        if not all(isinstance(each, Real) and math.isfinite(each) for each in numbers):
            raise ValueError(f"a Slider's value, limits and step are finite numbers, not {numbers}")

    def nearest(self, value: float) -> float:
        """Return the value that can be chosen and is nearest to this one."""
        if self.step > 0 and self.minimum < value < self.maximum:
            # Rounded again, so that three steps of 0.1 are 0.3.
            value = round(self.minimum + round((value - self.minimum) / self.step) * self.step, 12)
        return max(self.minimum, min(self.maximum, value))


@dataclass(frozen=True)
class TextField:
    """One line of text to edit. As text it reads `[label: text]`."""

    label: str
    """The text beside it. `hud.enter` finds the field by this."""
    text: str = field(repr=False)
    """The text to show. The field does not store it: the widget does."""
    on_change: Callable[[str], object]
    """Called with the whole new text after each edit."""
    on_enter: Callable[[], object] | None = None
    """Called when the player presses Enter in it."""
    secret: bool = False
    """Whether it shows a dot for each character."""
    style: str = ""
    """Words for whatever draws it, such as "wide" or "disabled"."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f"a TextField's text is a string, not {type(self.text).__name__}")

    @property
    def shown(self) -> str:
        """The text as the player sees it."""
        return "•" * len(self.text) if self.secret else self.text


@dataclass(frozen=True, init=False)
class _Group:
    """Several elements, laid out together."""

    children: tuple[Element, ...]
    """The elements in it, in order."""
    style: str
    """Words for whatever draws it, such as "panel", "tight", "wide" or "center"."""

    def __init__(self, *children: Element, style: str = "") -> None:
        object.__setattr__(self, "children", children)
        object.__setattr__(self, "style", style)


class Row(_Group):
    """Elements side by side. As text they share a line."""


class Column(_Group):
    """Elements one above another. As text each has its own line."""


@dataclass(frozen=True, init=False)
class Grid(_Group):
    """Elements in cells of equal size, row by row. As text each row has its own line."""

    columns: int | None
    """The most cells in a row. By default, as many as fit."""

    def __init__(self, *children: Element, columns: int | None = None, style: str = "") -> None:
        if columns is not None and columns < 1:
            raise ValueError(f"a Grid has at least one column, not {columns}")
        super().__init__(*children, style=style)
        object.__setattr__(self, "columns", columns)


@dataclass(frozen=True)
class Scroll:
    """An area that scrolls if its content is too high. As text, all of the content is read."""

    child: Element
    """The content."""
    height: float | None = None
    """Its greatest height, in pixels of a screen that is 720 high. With None, whatever fits."""


@dataclass(frozen=True)
class Tooltip:
    """An element with a `tip` that shows while it is pointed at. As text the tip is left out."""

    child: Element
    """The element that is always shown."""
    tip: Element
    """What is shown while the child is pointed at, or has the focus."""


@dataclass(frozen=True)
class Pin:
    """An element that is centred on something in the world, and takes no room in its slot."""

    child: Element
    """The element to show there."""
    actor_id: int | None = None
    """The id of the actor that it follows. With None, and no `at`, it follows the pointer."""
    offset: tuple[float, float] = (0.0, 0.0)
    """How far right and down it is moved, in pixels of a screen that is 720 high."""
    on_screen: bool = False
    """Whether it stays at the edge of the screen while its actor is out of view."""
    at: tuple[float, float] | None = None
    """The place in the world where it stands, if it follows no actor."""
    scaled: bool = False
    """Whether its images' sizes and its offset are in the world's units."""


Control = Button | Slider | TextField
"""An element that takes input."""

Element = str | Text | Bar | Image | Control | Row | Column | Grid | Scroll | Tooltip | Pin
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
        case Grid():
            cells = [*filter(None, map(as_text, element.children))]
            width = element.columns or len(cells) or 1
            return "\n".join("  ".join(cells[i : i + width]) for i in range(0, len(cells), width))
        case Slider():
            return f"[{element.label}: {element.value:g}]"
        case TextField():
            return f"[{element.label}: {element.shown}]"
        case Pin() | Scroll() | Tooltip():
            return as_text(element.child)
    raise _no_element(element)


def controls(view: Element) -> list[Control]:
    """Return what takes input in a view, in order. Raise a TypeError if it is no view."""
    found: list[Control] = []
    _gather((view,), found)
    return found


def _gather(elements: tuple[Element, ...], found: list[Control]) -> None:
    # This runs for each element in each frame, and `match` takes several times as long.
    for element in elements:
        if isinstance(element, (str, Text, Image, Bar)):
            continue
        if isinstance(element, _Group):
            _gather(element.children, found)
        elif isinstance(element, (Button, Slider, TextField)):
            found.append(element)
            if isinstance(element, Button) and element.face:
                _gather((element.face,), [])
        elif isinstance(element, (Pin, Scroll, Tooltip)):
            _gather((element.child,), found)
            if isinstance(element, Tooltip):
                _gather((element.tip,), [])
        else:
            raise _no_element(element)


def _no_element(found: object) -> TypeError:
    return TypeError(f"a view is made of strings and elements such as Text, not {found!r}")
