"""Draws what changes with input and not with a view: scroll bars, carets and the focus."""

from __future__ import annotations

import pygame

from gamefeatures import TextField
from gamefeatures_display.buttons import Buttons, is_disabled, thumb_of
from gamefeatures_display.drawing.leaves import FIELD_TEXT, Leaves
from gamefeatures_display.drawing.panes import Pane, Spot
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.drawing.wrapping import reads_leftwards
from gamefeatures_display.editor import Editor
from gamefeatures_topdown import Vec

_ARROW = ((0, 0), (0, 22), (6, 17), (10, 26), (14, 24), (10, 16), (17, 16))
_MOST_LETTERS = 300


class Marks:
    """The painter of panes, and of what shows where input goes."""

    def __init__(self, leaves: Leaves, buttons: Buttons) -> None:
        self._leaves, self._buttons = leaves, buttons

    def draw_pane(self, surface: pygame.Surface, pane: Pane) -> None:
        leaves, sight = self._leaves, pane.sight
        surface.fblits(sight.blits)
        for port in sight.ports:
            thick, (top, long) = leaves.px(7), thumb_of(pane, port)
            x = port.rect.right - thick
            surface.set_clip(port.seen)
            surface.blit(
                leaves.plate(thick, port.rect.height, palette.button, corner=3), (x, port.rect.y)
            )
            surface.blit(leaves.plate(thick, long, palette.dim, corner=3), (x, top))
        for spot in sight.spots:
            if isinstance(field := pane.items[spot.number], TextField):
                editor = self._buttons.editor
                is_edited = self._buttons.edited() == (pane, spot.number)
                self._draw_field(surface, spot, field, editor if is_edited else None)
        surface.set_clip(None)

    def draw_focus(self, surface: pygame.Surface) -> None:
        if (pointed := self._buttons.pointed()) is None:
            return
        pane, spot = pointed
        item = pane.items[spot.number]
        is_live = spot.box.role == "control" and not is_disabled(item)
        if (self._buttons.by_keys or is_live) and not isinstance(item, TextField):
            surface.set_clip(spot.seen)
            surface.blit(
                self._leaves.plate(*spot.rect.size, palette.text, palette.text, 30), spot.rect
            )
            surface.set_clip(None)

    def draw_tip(self, surface: pygame.Surface, rect: pygame.Rect, pane: Pane) -> None:
        surface.blit(self._leaves.plate(*rect.size, palette.shadow, palette.edge), rect)
        surface.fblits(pane.sight.blits)

    def draw_arrow(self, surface: pygame.Surface, at: Vec) -> None:
        """Draw the pointer that a stick moves."""
        scale = max(1.0, self._leaves.typesetter.scale)
        corners = [(at[0] + x * scale, at[1] + y * scale) for x, y in _ARROW]
        pygame.draw.polygon(surface, palette.text, corners)
        pygame.draw.aalines(surface, palette.shadow, True, corners)

    def _draw_field(
        self, surface: pygame.Surface, spot: Spot, field: TextField, editor: Editor | None
    ) -> None:
        leaves, setter = self._leaves, self._leaves.typesetter
        inner = pygame.Rect(spot.box.inner).move(spot.rect.topleft)
        text = str(field.shown).replace("\n", " ")
        caret = editor.caret_in(text) if editor else 0
        draft = editor.draft if editor and not field.secret else ""
        before = text[:caret][-_MOST_LETTERS:] + draft
        after = text[caret:][:_MOST_LETTERS]
        # Only what fits is set: as much as there is before the caret, and then what follows.
        while before and setter.size(before, FIELD_TEXT)[0] > inner.width - 2:
            before = before[1 + len(before) // 16 :]
        while after and setter.size(before + after, FIELD_TEXT)[0] > inner.width + leaves.px(24):
            after = after[: -1 - len(after) // 16]
        if editor:
            surface.set_clip(spot.seen)
            edge = leaves.plate(spot.rect.width, inner.height, palette.shadow, palette.accent)
            surface.blit(edge, (spot.rect.x, inner.y))
        surface.set_clip(inner.clip(spot.seen))
        way = -1 if reads_leftwards(before + after) else 1
        start = inner.left if way > 0 else inner.right - 1
        if before + after:
            colour = palette.dim if is_disabled(field) else palette.text
            line = setter.line(before + after, FIELD_TEXT, colour, shadow=False)
            at = start - line.width * (way < 0), inner.centery - line.height // 2
            if editor and editor.all_selected:
                surface.fill(palette.edge, (at, line.size))
            surface.blit(line, at)
        if editor:
            x, high = start + way * setter.size(before, FIELD_TEXT)[0], leaves.px(20)
            editor.place = pygame.Rect(x, inner.centery - high // 2, leaves.px(1.5), high)
            surface.fill(palette.accent, editor.place)
            if draft:
                wide = setter.size(draft, FIELD_TEXT)[0]
                surface.fill(palette.accent, (x - wide * (way > 0), editor.place.bottom, wide, 1))
