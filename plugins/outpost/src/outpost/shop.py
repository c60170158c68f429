"""Building with the pointer: the shop, the ghost of a new tower, and a tower's own panel."""

from dataclasses import dataclass
from functools import partial

from gamefeatures import (
    Button,
    Column,
    Element,
    Grid,
    Image,
    Pin,
    Row,
    Scope,
    Scroll,
    Text,
    Tooltip,
)
from gamefeatures_topdown import Viewport, WorldClicked, position_of
from outpost.board import CELL, Cell, cell_at, centre_of
from outpost.commands import Build, Sell, Upgrade, refund
from outpost.hud import Panel, icon, price
from outpost.kinds import TowerKind
from outpost.towers import TOWER_SIZE, Tower, for_sale, tower_at


@dataclass
class Shop(Panel):
    """The towers to buy; or, while one on the board is selected, its upgrades."""

    chosen: str = ""
    selected: Cell | None = None

    def begin_play(self, scope: Scope) -> None:
        board, viewport = self.battle.board, self.player[Viewport]
        x, y = position_of(board)
        # There is a strip above the board for the status, and a wider one below for the shop.
        viewport.centre, viewport.height = (x, y + CELL / 2), board.size[1] + 4 * CELL
        viewport.width = board.size[0]
        self.world.on(scope, WorldClicked, self._clicked)
        for index in range(6):
            self.player.on_press(
                scope, f"Input.Outpost.Tower{index + 1}", partial(self._choose_nth, index)
            )

    def _choose_nth(self, index: int) -> None:
        for key in [*for_sale(self.world)][index : index + 1]:
            self._choose(key)

    def _choose(self, key: str) -> None:
        self.chosen, self.selected = "" if key == self.chosen else key, None

    def _clicked(self, click: WorldClicked) -> None:
        cell = cell_at(click.position)
        if click.player is not self.player:
            return
        if click.button != "left":
            self.chosen, self.selected = "", None
        elif self.chosen and not tower_at(self.world, cell):
            self.ask(Build(self.chosen, cell))
        else:
            self.chosen, self.selected = "", cell if tower_at(self.world, cell) else None

    def view(self) -> Element:
        shop, pointer = for_sale(self.world), self.player[Viewport].pointer
        marks, cell = list[Element](), cell_at(pointer) if pointer else None
        if cell and (tower := tower_at(self.world, cell)):
            marks += _range(tower.kind, cell, "#ffffff") if cell != self.selected else []
        elif cell and (kind := shop.get(self.chosen)):
            colour = "#ffffff" if Build(self.chosen, cell).allowed(self.battle) else "#ff5a4a"
            ghost = Image(kind.image, style=f"tint {colour}", size=TOWER_SIZE)
            marks += [*_range(kind, cell, colour), Pin(ghost, at=centre_of(cell), scaled=True)]
        if self.selected and (tower := tower_at(self.world, self.selected)):
            marks += _range(tower.kind, self.selected, "#ffe066")
            return Column(*marks, self._tower(tower, self.selected))
        is_new = not (self.battle.wave or self.chosen or self.world.actors(Tower))
        hint = [self.tr("Choose a tower, and build it beside the road.")] if is_new else []
        cards = (self._card(key, kind) for key, kind in shop.items())
        return Column(*marks, Column(*hint, Scroll(Grid(*cards, columns=6), 190), style="panel"))

    def _card(self, key: str, kind: TowerKind) -> Element:
        style = "small selected" if key == self.chosen else "small"
        button = Button(self.tr(kind.name), partial(self._choose, key), style, self._face(kind))
        return Tooltip(button, self._facts(kind))

    def _tower(self, tower: Tower, cell: Cell) -> Element:
        upgrades = (
            Tooltip(
                self.button(self.tr(kind.name), Upgrade(key, cell), "small", self._face(kind)),
                self._facts(kind),
            )
            for key, kind in tower.upgrades().items()
        )
        sell = Column(
            Text(self.tr("Sell"), "small"), price(refund(self.battle, tower)), style="tight center"
        )
        return Row(
            Column(
                Text(self.tr(tower.kind.name), "accent"), self._numbers(tower.kind), style="tight"
            ),
            *upgrades,
            self.button(self.tr("Sell"), Sell(cell), "small", sell),
            Button(self.tr("Back"), partial(self._choose, ""), "small"),
            style="panel",
        )

    def _face(self, kind: TowerKind) -> Element:
        cost = price(kind.cost, "accent" if kind.cost <= self.battle.campaign.gold else "warning")
        words = Column(Text(self.tr(kind.name), "small"), cost, style="tight left")
        return Row(Image(kind.image, size=(35, 55)), words, style="tight")

    def _facts(self, kind: TowerKind) -> Element:
        name, text = Text(self.tr(kind.name), "accent"), Text(self.tr(kind.description), "small")
        return Column(name, text, self._numbers(kind), style="tight left")

    def _numbers(self, kind: TowerKind) -> Element:
        numbers = {"damage": kind.damage, "seconds": kind.seconds, "range": kind.range / CELL}
        text = self.tr(
            "{damage} damage every {seconds} s, range {range}",
            **{key: f"{round(value, 1):g}" for key, value in numbers.items()},
        )
        return Text(text, "small dim")


def _range(kind: TowerKind, cell: Cell, colour: str) -> list[Element]:
    pictures = (("range", 2 * kind.range), ("plot", CELL))
    at, style = centre_of(cell), f"tint {colour}"
    return [Pin(icon(name, size, style), at=at, scaled=True) for name, size in pictures]
