"""How the player's own hero stands, and the others around it."""

from __future__ import annotations

import math
from dataclasses import dataclass

from gamefeatures import (
    Ability,
    Bar,
    Column,
    Controller,
    Element,
    FeatureFile,
    Image,
    Pawn,
    Pin,
    Refusal,
    Row,
    Slot,
    Text,
    Widget,
)
from gamefeatures_input import Keys, key_title
from gamefeatures_topdown import Space
from shooter_core.equipment import Equipment
from shooter_core.health import Health
from shooter_core.teams import NEUTRAL, team_of, teams_in
from shooter_core.weapon import Weapon

# The one default key of an ability whose label is a word.


@dataclass
class HealthBar(Widget):
    """A bar of the pawn's health."""

    def view(self) -> Element:
        pawn = self.player.pawn
        if pawn is None or Health not in pawn:
            return ""
        health, maximum = (pawn.abilities.value(name, 0.0) for name in ("health", "max_health"))
        style = "good" if 3 * health > maximum else "warning"
        return Row(
            Bar(math.ceil(health), math.ceil(maximum), self.tr("Health"), style), style="panel"
        )


@dataclass
class WeaponPanel(Widget):
    """A panel of the pawn's weapons, and the rounds of the one in hand."""

    def view(self) -> Element:
        equipment = self.player.pawn and self.player.pawn.get(Equipment)
        if not equipment:
            return ""
        slots = []
        for slot, weapon_id in enumerate(equipment.carried, 1):
            weapon, held = self.world.data(weapon_id, Weapon), slot == equipment.slot
            dim = "" if held else "dim"
            icon = Image(weapon.icon, style=dim, size=(64, 24)) if weapon.icon else ""
            key = _key_label(self.player, f"Input.Weapon.Slot{slot}") or slot
            label = Text(f"{key} {self.tr(weapon.name)}", f"small {dim}")
            slots.append(
                Column(icon, label, style=f"panel tight center {'' if dim else 'selected'}")
            )
        low = 4 * equipment.loaded <= equipment.weapon.magazine
        rounds = Text(
            f"{equipment.loaded} / {equipment.reserve}", "title warning" if low else "title"
        )
        return Column(Row(*slots, style="tight"), Row(rounds, style="panel tight"), style="tight")


@dataclass
class SlotRow(Slot):
    """A slot whose widgets stand side by side."""

    def view(self) -> Element:
        stacked = super().view()
        return Row(*stacked.children, style="tight") if isinstance(stacked, Column) else stacked


@dataclass
class AbilityIcon(Widget):
    """An ability's picture and key, which fills up as it cools down. It goes with the ability."""

    slot = "HUD.Slot.Abilities"

    ability: str
    """The name of the ability, or of its class."""
    label: str
    """The text under the picture, which each player sees in their own language."""
    image: FeatureFile
    """The picture, as `feature/path`."""

    def view(self) -> Element:
        pawn = self.player.pawn
        granted = pawn.abilities if pawn else ()
        ability = next(filter(self._shows, granted), None)
        if pawn is None or ability is None:
            return ""
        outcome, filled = pawn.abilities.can_start(self.ability), 1.0
        if outcome.reason is Refusal.COOLDOWN:
            whole = ability.cooldown if isinstance(ability.cooldown, int | float) else 0.0
            filled = round(max(0.0, 1 - outcome.seconds / whole), 2) if whole else 0.0
        key = _key_label(self.player, ability.input or "")
        return Column(
            Image(self.image, size=(32, 32), filled=filled),
            Row(
                Text(self.tr(key, context="key"), "key"),
                Text(self.tr(self.label), "small" if filled == 1 else "small dim"),
                style="tight",
            ),
            style="panel tight center",
        )

    def _shows(self, ability: Ability) -> bool:
        names = ability.name, type(ability).__name__
        return self.ability.casefold() in map(str.casefold, names)


@dataclass
class Reticle(Widget):
    """The crosshair. It follows the pointer, and widens with the spread."""

    def view(self) -> Element:
        pawn = self.player.pawn
        if pawn is None or (equipment := pawn.get(Equipment)) is None:
            return ""
        size = min(96, 26 + 2 * round(2 * equipment.spread + equipment.weapon.fan_degrees / 2))
        cross = Pin(Image("shooter_core/images/reticle.png", "+", size=(size, size)))
        if pawn.tags.has("Status.Reloading"):
            hint = Text(self.tr("Reloading"), "small")
        elif not equipment.loaded:
            hint = Text(
                self.tr("Reload" if equipment.reserve else "No ammunition"), "small warning"
            )
        else:
            return cross
        return Column(cross, Pin(hint, offset=(0, 36)))


@dataclass
class NameTags(Widget):
    """A mark over the player's own pawn, and the names and health of the others nearby."""

    within: float = 720.0

    def view(self) -> Element:
        camera, own = self.player.camera, self.player.pawn
        colours = {team.name: team.colour for team in teams_in(self.world)}
        tags = (
            [Pin(Image("shooter_core/images/you.png", size=(16, 12)), own.id, (0, -34))]
            if own
            else []
        )
        for actor in (
            self.world[Space].within((camera[0], camera[1]), self.within) if camera else ()
        ):
            if actor is not own and (health := actor.get(Health)):
                colour = colours.get(team_of(actor), NEUTRAL)
                name = Text(actor.name if isinstance(actor, Pawn) else "", f"small {colour}")
                bar = Bar(round(health.fraction, 2), style=f"thin {colour}")
                tags.append(Pin(Column(name, bar, style="tight center"), actor.id, (0, -38)))
        return Column(*tags)


def _key_label(player: Controller, tag: str) -> str:
    keys = player.get(Keys)
    return key_title(next(iter(keys.keys_for(tag) if keys else ()), ""))
