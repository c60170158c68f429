"""Where the arrow keys and a gamepad take the focus."""

from __future__ import annotations

from collections.abc import Sequence

from pygame import Rect

from gamefeatures_display.drawing.panes import Pane, Spot

Target = tuple[Pane, Spot]


def targets_in(panes: Sequence[Pane]) -> list[Target]:
    """Return all that can have the focus, in view or not, in order."""
    return [(pane, spot) for pane in panes for spot in pane.spots() if spot.takes_focus]


def is_main(target: Target) -> bool:
    """Return whether it is a button with the style `primary`."""
    return "primary" in getattr(target[0].items[target[1].number], "style", "")


def first_of(targets: Sequence[Target]) -> Target | None:
    """Return the main button, or else the first target in view."""
    return min(targets, key=lambda each: (not each[1].seen, not is_main(each)), default=None)


def next_to(start: Target, targets: Sequence[Target], across: int, down: int) -> Target | None:
    """Return the nearest target in a direction. A list is left only at its end."""
    pane, spot = start
    ways = []
    for number, (other_pane, other) in enumerate(targets):
        is_inside = other_pane is pane and other.ports[: len(spot.ports)] == spot.ports
        is_beside = is_inside and other.ports == spot.ports
        if not (is_beside or other.seen):
            continue
        here, there = (spot.rect, other.rect) if is_beside else (spot.seen, other.seen)
        far = (there.centerx - here.centerx) * across + (there.centery - here.centery) * down
        ahead, aside = _gaps(here, there) if across else _gaps(here, there)[::-1]
        if far > 0 and ahead > -4:
            aside = max(0, aside + 1)
            off_line = abs(there.centery - here.centery if across else there.centerx - here.centerx)
            # Sideways, one that lies more above or below than ahead is the last resort.
            is_astray = bool(across) and aside > far
            ways.append((is_astray, not is_inside, ahead + 2 * aside, off_line, number))
    return targets[min(ways)[-1]] if ways else None


def _gaps(one: Rect, other: Rect) -> tuple[int, int]:
    """Return the space between two rectangles along x and y, negative where they overlap."""
    return (
        max(other.left - one.right, one.left - other.right),
        max(other.top - one.bottom, one.top - other.bottom),
    )
