"""Views as they look, without their callbacks, so that one that is built again is known again."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from gamefeatures import (
    Bar,
    Button,
    Column,
    Element,
    Grid,
    Image,
    Pin,
    Row,
    Scroll,
    Slider,
    Text,
    TextField,
    Tooltip,
)
from gamefeatures_display.drawing.boxes import Box, Room
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors

Control = Button | Slider | TextField
Item = Control | Tooltip
"""An element that can be pointed at."""
Name = tuple[str, str]
"""An item's label, and the first text of the group around it."""

_KEPT_FRAMES = 4


class Node:
    """An element and all that looks like it. Equal looks are one object, which keeps its boxes."""

    __slots__ = ("boxes", "children", "element", "has_scroll", "names", "title", "words")

    def __init__(self, element: Element, children: Sequence[Node] = ()) -> None:
        self.element, self.children = _bare(element), children
        self.words: list[str] = getattr(element, "style", "").split()
        self.boxes: dict[Room, Box] = {}
        self.has_scroll: bool = isinstance(element, Scroll) or any(e.has_scroll for e in children)
        self.title: str = next((each.title for each in children if each.title), "")
        self.names: list[Name] = [
            (label, near or self.title) for each in children for label, near in each.names
        ]
        """One for each item in it, in order."""
        if isinstance(element, str | Text):
            self.title = element if isinstance(element, str) else str(element.text)
        elif isinstance(element, Tooltip):
            self.names.insert(0, ("", self.title))
        elif isinstance(element, Control):
            self.title = ""
            self.names.insert(0, (str(element.label), ""))


@dataclass(slots=True)
class Reading:
    """One view: how it looks, and the elements that have this frame's callbacks."""

    node: Node = field(init=False)
    items: list[Item] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)


class Nodes:
    """The nodes of the last few frames."""

    def __init__(self, errors: MediaErrors) -> None:
        self._errors, self._frames = errors, 0
        self._young: dict[Hashable, Node] = {}
        self._old: dict[Hashable, Node] = {}

    def clear(self) -> None:
        self._old, self._young = {}, {}

    def next_frame(self) -> None:
        self._frames += 1
        if self._frames % _KEPT_FRAMES == 0:
            self._old, self._young = self._young, {}

    def read(self, view: Element) -> Reading:
        reading = Reading()
        reading.node = self._node(view, reading)
        return reading

    def _node(self, element: Element, found: Reading) -> Node:
        # This runs for each element in each frame, and `match` takes several times as long.
        key: Hashable
        children: tuple[Node, ...] = ()
        count = len(found.items)
        try:
            if isinstance(element, Text):
                key = str(element.text), element.style
            elif isinstance(element, str):
                key = element
            elif isinstance(element, (Column, Row, Grid)):
                children = tuple([self._node(each, found) for each in element.children])
                key = (
                    element.__class__.__name__,
                    element.style,
                    getattr(element, "columns", 0),
                    children,
                )
            elif isinstance(element, Button):
                found.items.append(element)
                children = (self._node(element.face, found),) if element.face else ()
                key = Button, element.label, element.style, children
            elif isinstance(element, Image):
                size = element.size and tuple(element.size)
                key = Image, element.source, element.style, size, element.filled
            elif isinstance(element, Tooltip):
                found.items.append(element)
                key = Tooltip, (children := (self._node(element.child, found),))
            elif isinstance(element, Bar):
                key = Bar, element.value, element.maximum, element.label, element.style
            elif isinstance(element, Pin):
                found.pins.append(element)
                key = element = ""
            elif isinstance(element, Scroll):
                key = Scroll, element.height, (children := (self._node(element.child, found),))
            else:
                found.items.append(element)
                key = _bare(element)
            if (node := self._young.get(key)) is None:
                node = self._young[key] = self._old.get(key) or Node(element, children)
        except BAD_VALUE as error:
            self._errors.note(f"A widget's {type(element).__name__} cannot be drawn", error)
            del found.items[count:]
            return Node("")
        return node


def _bare(element: Element) -> Element:
    """Return an element without its children and callbacks, or the text that is being edited."""
    match element:
        case Button():
            return Button(element.label, str, element.style)
        case Slider():
            return replace(element, on_change=str)
        case TextField():
            return TextField(element.label, "", str, style=element.style)
        case Grid():
            return Grid(columns=element.columns)
        case Row() | Column():
            return Row() if isinstance(element, Row) else Column()
        case Scroll():
            return Scroll("", element.height)
        case Tooltip():
            return Tooltip("", "")
    return element
