"""The debug overlay."""

from __future__ import annotations

from dataclasses import dataclass

from gamefeatures import Column, Element, LevelState, Pawn, Row, Scope, Text, Widget

_MOST_LINES = 12


@dataclass
class Overlay(Widget):
    """The features with their share of the tick, the pawn's state, the levels and the faults."""

    slot: str = "HUD.Slot.TopLeft"

    def begin_play(self, scope: Scope) -> None:
        self._totals, self._since = self.world.profile(scope), self.world.ticks
        self._costs: dict[str, float] = {}
        self.world.every(scope, 0.5, self._average)

    def view(self) -> Element:
        world, pawn = self.world, self.player.pawn
        names = list(dict.fromkeys([*world.game.features, *self._costs]))
        costs = [f"{1000 * self._costs.get(name, 0.0):.3f}" for name in names]
        levels = world.levels.listed.values()
        return Column(
            Text(f"{world.game.experience}   tick {world.ticks}", "small"),
            Row(
                _list("Features", names, len(names)),
                Column(_list("ms a tick", costs, len(names)), style="right"),
                style="top",
            ),
            *(_pawn(pawn) if pawn else ()),
            _list(
                "Levels",
                [f"{e.name}: {e.state}" for e in levels if e.state is not LevelState.UNLOADED],
            ),
            _list("Faults", [str(fault)[:90] for fault in world.faults[-3:]]),
            style="panel left",
        )

    def _average(self) -> None:
        ticks, self._since = self.world.ticks - self._since, self.world.ticks
        self._costs = {name: seconds / max(1, ticks) for name, seconds in self._totals.items()}
        self._totals.clear()


def _pawn(pawn: Pawn) -> list[Element]:
    abilities = pawn.abilities
    running = {each.name or type(each).__name__ for each in abilities if each.running}
    granted = dict.fromkeys(each.name or type(each).__name__ for each in abilities)
    effects = [
        f"{each.id or ', '.join(each.effect.grants)}: {each.remaining:.1f} s"
        for each in abilities.effects
    ]
    return [
        Row(
            _list(
                "Abilities", [f"{name} (running)" if name in running else name for name in granted]
            ),
            _list(
                "Attributes", [f"{name}: {value:g}" for name, value in abilities.attributes.items()]
            ),
            style="top",
        ),
        _list("Tags", list(pawn.tags)),
        _list("Effects", effects),
    ]


def _list(title: str, lines: list[str], most: int = _MOST_LINES) -> Element:
    if len(lines) > most:
        lines = [*lines[: most - 1], f"and {len(lines) - most + 1} more"]
    rows = (Text(line, "small") for line in lines)
    return Column(Text(title, "small accent"), *rows, style="tight") if lines else ""
