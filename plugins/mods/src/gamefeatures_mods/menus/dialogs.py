"""The boxes that ask before mods change, and say why they did not."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from gamefeatures import Button, Column, Element, Game, Row, Scroll, Text, Widget
from gamefeatures_mods.plan import Plan, PlannedChange

_LETTERS_IN_A_LINE = 72
_MOST_LINES = 30


@dataclass(eq=False)
class Dialog(Widget):
    """A question, or with no `action` a notice."""

    title: str
    lines: Sequence[Element]
    action: str = ""
    act: Callable[[], object] = tuple
    warning: str = ""
    """It never scrolls out of view, and makes Cancel the main button."""

    def view(self) -> Element:
        is_safe = bool(self.action and not self.warning)
        return Column(
            Text(self.title, "title accent"),
            Scroll(Column(*self.lines, style="left")),
            paragraph(self.warning, "warning"),
            Row(
                Button(
                    self.tr("Cancel" if self.action else "OK"),
                    self.on_back,
                    "primary" * (not is_safe),
                ),
                Button(self.action, self._accept, "primary" * is_safe) if self.action else "",
            ),
            style="panel solid wide",
        )

    def _accept(self) -> None:
        self.on_back()
        self.act()


def paragraph(text: str, style: str = "") -> Element:
    """Wrap text that may be a stranger's, and of any length."""
    given = text[: _MOST_LINES * _LETTERS_IN_A_LINE].splitlines()
    lines = [line for each in given for line in textwrap.wrap(each, _LETTERS_IN_A_LINE)]
    return Text("\n".join(lines[:_MOST_LINES]), style)


def code_warning(game: Game) -> str:
    return game.tr(
        "This brings code, which runs as a program does: it can read and change your files, "
        "and use the network. Install it only if you trust its makers."
    )


def code_mark(game: Game, code: bool) -> Element:
    return Text(game.tr("Runs code"), "small accent") if code else ""


def titles_of(game: Game, names: Iterable[str]) -> str:
    features = game.engine.features
    return ", ".join(game.tr(features[e].title) if e in features else e for e in names)


def lines_of(game: Game, plan: Plan) -> list[Element]:
    """Return all that a plan would do."""
    # A switch is written once for each of a game's modes.
    choices = dict.fromkeys(_choice(game, key, value) for key, value in plan.choices.items())
    return [
        *(_change(game, each) for each in plan.changes),
        *(paragraph(each, "small dim") for each in choices),
        *(paragraph(each, "dim") for each in plan.notes),
    ]


def _choice(game: Game, key: str, value: object) -> str:
    if value is None:
        return game.tr("Reset {key}", key=key)
    if isinstance(value, list) and value:
        titles = titles_of(game, map(str, value))
        match key.split("."):
            case ["experiences", _, "enable"]:
                return game.tr("Switched on: {names}", names=titles)
            case ["experiences", _, "disable"]:
                return game.tr("Switched off: {names}", names=titles)
            case ["order"]:
                return game.tr("Loaded last: {names}", names=titles)
    return f"{key} = {value}"


def _change(game: Game, change: PlannedChange) -> Element:
    tr, name, old, new = game.tr, change.name, change.old, change.new
    if new is None:
        text = tr("Remove {name} {old}", name=name, old="" if old == "0" else old)
    elif old in (None, new):
        text = tr("Install {name} {new}", name=name, new="" if new == "0" else new)
    else:
        text = tr("Change {name} from {old} to {new}", name=name, old=old, new=new)
    return Row(
        paragraph(text),
        Text("" if change.features else tr("Library"), "small dim"),
        paragraph(change.index and tr("from {index}", index=change.index), "small dim"),
        code_mark(game, change.code),
    )
