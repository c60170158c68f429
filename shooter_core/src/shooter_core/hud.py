"""The shooter's widgets."""

import math
from dataclasses import dataclass, field

from gamefeatures import Actor, Bar, Column, Element, Outcome, Refusal, Row, Scope, Text, Widget
from shooter_core.equipment import Equipment, Weapon
from shooter_core.health import Eliminated, Health
from shooter_core.match import Match
from shooter_core.weapon_abilities import Fire


@dataclass
class TeamScore(Widget):
    def view(self) -> Element:
        match = self.world.game.game_state[Match]
        scores = (Text(f"{team} {score}", team.lower()) for team, score in match.scores.items())
        return Row(
            *scores, Text(f"First to {match.score_limit}", "dim"), _clock(match.seconds_left)
        )


@dataclass
class HealthBar(Widget):
    def view(self) -> Element:
        pawn = self.player.pawn
        if pawn is None or Health not in pawn:
            return ""
        health, maximum = map(pawn.abilities.value, ("health", "max_health"))
        return Bar(math.ceil(health), math.ceil(maximum), "Health")


@dataclass
class WeaponPanel(Widget):
    def view(self) -> Element:
        equipment = self.player.pawn and self.player.pawn.get(Equipment)
        if not equipment:
            return ""
        slots = []
        for slot, weapon_id in enumerate(equipment.weapons, 1):
            label = f"{slot} {self.world.data(weapon_id, Weapon).name}"
            slots.append(Text(f"[{label}]") if slot == equipment.slot else Text(label, "dim"))
        return Column(Row(*slots), Text(f"{equipment.loaded} / {equipment.reserve}", "title"))


@dataclass
class Reticle(Widget):
    def view(self) -> Element:
        if (pawn := self.player.pawn) is None:
            return ""
        if pawn.tags.has("Status.Reloading"):
            return Text("Reloading", "dim")
        outcome = pawn.abilities.can_start(Fire) if Fire in pawn.abilities else Outcome()
        return Text(str(outcome), "warning") if outcome.reason is Refusal.COST else "+"


@dataclass
class Feed(Widget):
    """The latest eliminations, each for a few seconds."""

    seconds: float = 5.0
    most: int = 5
    lines: list[str] = field(default_factory=list)

    def begin_play(self, scope: Scope) -> None:
        def show(event: Eliminated) -> None:
            target, instigator = _name(event.target), event.instigator
            self.lines.append(
                f"{_name(instigator)} eliminated {target}" if instigator else f"{target} fell"
            )
            self.world.after(scope, self.seconds, lambda: self.lines.pop(0))

        self.world.on(scope, Eliminated, show)

    def view(self) -> Element:
        return Column(*self.lines[-self.most :])


def _name(actor: Actor) -> str:
    return actor.name or type(actor).__name__


def _clock(seconds: float) -> str:
    if seconds == math.inf:
        return ""
    minutes, rest = divmod(math.ceil(round(seconds, 6)), 60)
    return f"{minutes}:{rest:02}"
