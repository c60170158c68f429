"""Lays elements out so that they fit their room: by wrapping, and then by scrolling."""

from __future__ import annotations

from collections.abc import Sequence

from gamefeatures import (
    Bar,
    Button,
    Column,
    Grid,
    Image,
    Scroll,
    Slider,
    Text,
    TextField,
    Tooltip,
)
from gamefeatures_display.drawing.boxes import ENDLESS, Box, Part, Room
from gamefeatures_display.drawing.leaves import Leaves
from gamefeatures_display.drawing.nodes import Node
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.media_errors import BAD_VALUE, MediaErrors

SCROLL_BAR = 14
"""What a scroll bar takes beside its content."""
_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_NARROWEST, _LOWEST = 200, 110
"""A row wraps, and a column scrolls as one, before a part of it is squeezed further."""
_MOST_ROOMS = 16


class Layout:
    """The layout engine, which turns nodes into boxes."""

    def __init__(self, leaves: Leaves, errors: MediaErrors) -> None:
        self._leaves, self._px, self._errors = leaves, leaves.px, errors

    def box(self, node: Node, room: Room) -> Box:
        """Lay a node out, unless it has been in this room before."""
        if (box := node.boxes.get(room)) is None:
            try:
                box = self._fit(node, room)
            except BAD_VALUE as error:
                name = type(node.element).__name__
                self._errors.note(f"A widget's {name} cannot be drawn", error)
                box = Box()
                box.items = len(node.names)
            if len(node.boxes) > _MOST_ROOMS:
                node.boxes.clear()
            node.boxes[room] = box
        return box

    def _fit(self, node: Node, room: Room) -> Box:
        if room.height == ENDLESS:
            return self._make(node, room)
        if (free := self.box(node, room._replace(height=ENDLESS))).height <= room.height:
            return free
        if node.children or isinstance(node.element, Image):
            free = self._make(node, room)
        return free if free.height <= room.height else self._scrolled(node, room)

    def _make(self, node: Node, room: Room) -> Box:
        leaves, words = self._leaves, node.words
        match element := node.element:
            case str() | Text():
                return leaves.text(node.title, words, room)
            case Bar():
                return leaves.bar(element, words, room)
            case Image():
                return leaves.image(element, words, room)
            case Button():
                inner = Room(room.width - 2 * self._px(8), align=0.5)
                face = self.box(node.children[0], inner) if node.children else None
                return leaves.button(element, face, words, room)
            case Slider():
                return leaves.slider(element, words, room)
            case TextField():
                return leaves.field(element, words, room)
            case Tooltip():
                child = self.box(node.children[0], room)
                return Box(child.width, child.height, parts=[(child, 0, 0)], role="tooltip")
            case Scroll():
                high = min(room.height, self._px(element.height) if element.height else ENDLESS)
                return self._scrolled(node.children[0], room._replace(height=high))
        return self._group(node, room)

    def _scrolled(self, node: Node, room: Room) -> Box:
        content, bar = self.box(node, room._replace(height=ENDLESS)), self._px(SCROLL_BAR)
        if content.height > room.height:
            least = max(0, room.least[0] - bar), 0
            inner = room._replace(width=room.width - bar, height=ENDLESS, least=least)
            content = self.box(node, inner)
        return self._window_on(content, room.height)

    def _window_on(self, content: Box, height: int) -> Box:
        bar = self._px(SCROLL_BAR) if content.height > height else 0
        size = content.width + bar, max(0, min(height, content.height))
        return Box(*size, parts=[(content, 0, 0)], role="scroll")

    def _group(self, node: Node, room: Room) -> Box:
        words, px = node.words, self._px
        tight, panel, is_column = "tight" in words, "panel" in words, type(node.element) is Column
        gap = px(24 if "wide" in words else (3 if is_column else 6) if tight else 10)
        x, y = (0, 0) if not panel else (px(8), px(5)) if tight else (px(16), px(10))
        if solid := panel and "solid" in words:
            x, y = px(24), px(18)
        inner = room._replace(
            width=room.width - 2 * x,
            height=room.height if room.height == ENDLESS else room.height - 2 * y,
            align=next((_ALIGNMENTS[word] for word in words if word in _ALIGNMENTS), room.align),
            least=(max(0, room.least[0] - 2 * x), max(0, room.least[1] - 2 * y)),
        )
        arrange = self._column if is_column else self._row
        arrange = self._grid if isinstance(node.element, Grid) else arrange
        content = arrange(node, inner, gap)
        if content.height > inner.height:
            narrower = inner._replace(width=inner.width - px(SCROLL_BAR), height=ENDLESS)
            narrower = narrower._replace(least=(max(0, inner.least[0] - px(SCROLL_BAR)), 0))
            content = self._window_on(arrange(node, narrower, gap), inner.height)
        if not (panel and content.width):
            return content
        width = max(content.width, inner.least[0]) + 2 * x
        height = max(content.height, inner.least[1]) + 2 * y
        edge = palette.accent if "selected" in words else ""
        edge = edge or palette.edge * solid
        plate = self._leaves.plated(width, height, palette.panel, edge, 255 if solid else 225, 8)
        return Box(width, height, parts=[(plate, 0, 0), (content, x, y)], role="panel")

    def _column(self, node: Node, room: Room, gap: int) -> Box:
        children, px = node.children, self._px
        free = room._replace(height=ENDLESS, least=(0, 0), is_last=True)
        if len(children) == 1:
            return _stacked([self.box(children[0], room._replace(least=(0, 0)))], room, gap)
        boxes, rooms = [self.box(each, free) for each in children], [free] * len(children)
        even = "even" in node.words
        if stretched := [at for at, each in enumerate(children) if even or _stretches(each)]:
            widest = max(room.least[0] * even, *(boxes[at].width for at in stretched))
            wide = free._replace(least=(widest, 0))
            for at in stretched:
                boxes[at], rooms[at] = self.box(children[at], wide), wide
        heights = [box.height if box.width else 0 for box in boxes]
        space = room.height - gap * (sum(map(bool, heights)) - 1)
        if sum(heights) <= space:
            return _stacked(boxes, room, gap)
        last = max((at for at, each in enumerate(children) if each.names), default=0)
        # What its author let scroll gives way first, and then whatever is highest.
        marked = [at for at, each in enumerate(children) if each.has_scroll]
        for giving in filter(None, (marked, [*range(len(children))])):
            given = [heights[at] for at in giving]
            cap = _cap(given, space - sum(heights) + sum(given))
            squeezed = [at for at in giving if heights[at] > cap]
            if cap >= px(_LOWEST) and (giving is marked or len(squeezed) == 1):
                for at in squeezed:
                    low = rooms[at]._replace(height=cap, is_last=room.is_last and at >= last)
                    boxes[at] = self.box(children[at], low)
                return _stacked(boxes, room, gap)
        # Else the middle scrolls, between a heading and the way out.
        start = next((at for at, each in enumerate(children) if each.names), 0)
        end = last if room.is_last and last and _ends(children[: last + 1]) else len(children)
        start *= sum(heights[:start]) + gap * start < room.height / 4
        if sum(heights[end:]) + gap * len(heights[end:]) > room.height / 3:
            end = len(children)
        narrow, bar = room.width - px(SCROLL_BAR), px(SCROLL_BAR)
        middle = [
            box if box.width <= narrow else self.box(each, _narrowed(own, bar))
            for each, box, own in zip(
                children[start:end], boxes[start:end], rooms[start:end], strict=True
            )
        ]
        fixed = sum(high + gap for high in (*heights[:start], *heights[end:]) if high)
        window = self._window_on(_stacked(middle, free, gap), room.height - fixed)
        return _stacked([*boxes[:start], window, *boxes[end:]], room, gap)

    def _row(self, node: Node, room: Room, gap: int) -> Box:
        children, own = node.children, room._replace(least=(0, 0))
        boxes = [self.box(each, own) for each in children]
        widths = [box.width for box in boxes if box.width]
        cap = _cap(widths, room.width - gap * (len(widths) - 1))
        if min(self._px(_NARROWEST), room.width // 3) <= cap < ENDLESS:
            own = own._replace(width=cap)
            boxes = [self.box(each, own) for each in children]
        if "even" in node.words:
            own = own._replace(least=(0, max((box.height for box in boxes), default=0)))
            boxes = [
                self.box(each, own) if isinstance(each.element, Column) else box
                for each, box in zip(children, boxes, strict=True)
            ]
        lines: list[list[Box]] = [[]]
        x = 0
        for box in boxes:
            if x and box.width and x + box.width > room.width:
                lines, x = [*lines, []], 0
            lines[-1].append(box)
            x += box.width and box.width + gap
        halves = 0 if "top" in node.words else 2 if "bottom" in node.words else 1
        rows = [_side_by_side(line, gap, halves, room.least[0]) for line in lines]
        return rows[0] if len(rows) == 1 else _stacked(rows, room, gap)

    def _grid(self, node: Node, room: Room, gap: int) -> Box:
        most = getattr(node.element, "columns", None)
        share = (room.width + gap) // most - gap if most else room.width
        own = Room(min(room.width, max(share, self._px(_NARROWEST))), align=0.5, zoom=room.zoom)
        boxes = [self.box(each, own) for each in node.children]
        if not (count := sum(1 for box in boxes if box.width)):
            return _stacked(boxes, room, gap)
        wide, high = max([box.width for box in boxes]), max([box.height for box in boxes])
        columns = max(1, min(count, most or count, (room.width + gap) // (wide + gap)))
        own, parts, cell = own._replace(least=(wide, high)), list[Part](), 0
        for each, box in zip(node.children, boxes, strict=True):
            row, column = divmod(cell, columns)
            if box.width:
                box, cell = self.box(each, own), cell + 1
            x, y = column * (wide + gap), row * (high + gap)
            parts.append((box, x + (wide - box.width) // 2, y + (high - box.height) // 2))
        rows = -(-count // columns)
        return Box(columns * (wide + gap) - gap, rows * (high + gap) - gap, parts=parts)


def _stacked(boxes: Sequence[Box], room: Room, gap: int) -> Box:
    width, parts, y = max([box.width for box in boxes], default=0), list[Part](), 0
    width = width and max(width, room.least[0])
    for box in boxes:
        parts.append((box, round((width - box.width) * room.align), y))
        y += box.width and box.height + gap
    return Box(width, max(0, y - gap), parts=parts)


def _side_by_side(boxes: Sequence[Box], gap: int, halves: int, least: int) -> Box:
    """`halves` is how much of the spare height lies above a box."""
    height, parts, x = max([box.height for box in boxes], default=0), list[Part](), 0
    for box in boxes:
        parts.append((box, x, (height - box.height) * halves // 2))
        x += box.width and box.width + gap
    width = max(0, x - gap)
    if 0 < width < least and len(parts) > 1:  # Its last part, such as a price, goes to the end.
        last, x, y = parts[-1]
        parts[-1], width = (last, x + least - width, y), least
    return Box(width, height, parts=parts)


def _cap(sizes: list[int], space: int) -> int:
    """Return the size to which the largest must shrink for all to fit, or ENDLESS if they do."""
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > space:
            return space // (len(sizes) - done)
        space -= size
    return ENDLESS


def _narrowed(room: Room, by: int) -> Room:
    return room._replace(width=room.width - by, least=(min(room.least[0], room.width - by), 0))


def _stretches(node: Node) -> bool:
    """Return whether it takes the width of the widest of its kind in a column."""
    node = node.children[0] if isinstance(node.element, Tooltip) else node
    is_wide = isinstance(node.element, Button) and "wide" in node.words
    return is_wide or isinstance(node.element, Slider | TextField)


def _ends(nodes: Sequence[Node]) -> bool:
    """Return whether the last may be a list's way out, and is not plainly one more of its rows."""
    before, last = ((type(e.element), len(e.children), len(e.names)) for e in nodes[-2:])
    return last != before or last[0] is Button
