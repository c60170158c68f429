"""How a bot aims, and which buttons it presses."""

from __future__ import annotations

import math
from dataclasses import dataclass

from gamefeatures import Ability, Actor, Controller, Pawn
from gamefeatures_topdown import Mover, Vec, position_of
from shooter_core.equipment import Equipment
from shooter_core.health import Health
from shooter_core.projectiles import Projectile
from shooter_core.teams import are_allies
from shooter_core.weapon import Weapon

_FIRE = "Input.Weapon.Fire"
_MOST_TURN = math.radians(55)
_ON_TARGET = math.radians(20)
_SWITCH_SECONDS = 2.0
_SLOT_INPUTS = 5
_HINT = "ability.use."


@dataclass
class Aiming:
    """A bot's aim and buttons, from one thought to the next."""

    _held: tuple[str, ...] = ()
    _fire_from: float | None = None
    _switch_from: float = 0.0
    _resting: bool = True

    def let_go(self, player: Controller) -> None:
        if not self._resting:
            self._hold(player, [])
            player.set_axis("Input.Move", (0, 0))
            player.set_axis("Input.AimAt", (0, 0))
            self._fire_from, self._resting = None, True

    def best_distance(self, pawn: Pawn) -> float:
        """Return how far from an enemy the weapon in hand wants to be."""
        equipment = pawn.get(Equipment)
        if equipment is None or not (equipment.loaded or equipment.reserve):
            return 0.0
        return min(300.0, 0.6 * (equipment.weapon.full_range or equipment.weapon.range))

    def act(self, player: Controller, pawn: Pawn, enemy: Actor | None, move: Vec) -> None:
        """Aim and press, once for each thought."""
        world, here, self._resting = pawn.world, position_of(pawn), False
        skill = world.settings["shooter_core"]["bot_skill"]
        distance, ready = math.inf, False
        if enemy is None:
            self._fire_from = None
            self._turn(player, pawn, math.atan2(move[1], move[0]) if any(move) else None, 100.0)
        else:
            if self._fire_from is None:
                self._fire_from = world.time + 0.6 - 0.5 * skill
            x, y = position_of(enemy)
            distance, slip = math.dist(here, (x, y)), world.random.gauss(0, 0.16 - 0.14 * skill)
            off = self._turn(player, pawn, math.atan2(y - here[1], x - here[0]) + slip, distance)
            ready = off < _ON_TARGET and world.time >= self._fire_from
        presses = self._abilities(pawn, distance, ready)
        if equipment := pawn.get(Equipment):
            presses += self._weapons(pawn, equipment, distance, ready)
        self._hold(player, presses)

    def _turn(self, player: Controller, pawn: Pawn, wanted: float | None, reach: float) -> float:
        """Turn towards an angle as fast as a hand could, and return how far off that leaves it."""
        if wanted is None:
            return 0.0
        x, y = pawn[Mover].facing
        now = math.atan2(y, x)
        off = math.remainder(wanted - now, math.tau)
        angle = now + max(-_MOST_TURN, min(_MOST_TURN, off))
        player.set_axis("Input.AimAt", (reach * math.cos(angle), reach * math.sin(angle)))
        return abs(off) - _MOST_TURN

    def _weapons(self, pawn: Pawn, equipment: Equipment, distance: float, ready: bool) -> list[str]:
        now = pawn.world.time
        loaded, reserve = equipment.rounds(equipment.held)
        if now >= self._switch_from or not (loaded or reserve):
            self._switch_from = now + _SWITCH_SECONDS
            worth = [self._worth(equipment, each, distance) for each in equipment.carried]
            best = max(worth[:_SLOT_INPUTS])
            if best > 1.15 * worth[equipment.slot - 1]:
                return [f"Input.Weapon.Slot{worth.index(best) + 1}"]
        weapon = equipment.weapon
        low = not loaded or (distance == math.inf and 2 * loaded < weapon.magazine)
        if low and reserve and not pawn.tags.has("Status.Reloading"):
            return ["Input.Weapon.Reload"]
        return [_FIRE] if ready and loaded and distance < weapon.range else []

    def _worth(self, equipment: Equipment, weapon_id: str, distance: float) -> float:
        """Return roughly the damage that a weapon would do in a second."""
        weapon, distance = equipment.world.data(weapon_id, Weapon), min(distance, 350.0)
        loaded, reserve = equipment.rounds(weapon_id)
        if not (loaded or reserve):
            return 0.0
        width = distance * math.radians(weapon.fan_degrees + weapon.spread_degrees)
        hits = weapon.pellets * 28 / max(28.0, width) if distance < weapon.range else 0.01
        return (
            hits * weapon.damage_at(distance) / max(0.1, weapon.interval) * (1 if loaded else 0.5)
        )

    def _abilities(self, pawn: Pawn, distance: float, ready: bool) -> list[str]:
        """Return the inputs of the abilities that suit the moment, whichever feature gave them."""
        presses, roll = [], pawn.world.random.random()
        for ability in pawn.abilities:
            key = ability.input
            if key is None or key.casefold().startswith("input.weapon.") or key in self._held:
                continue
            if roll < self._chance(_hint(ability), pawn, distance, ready):
                presses += [key] if pawn.abilities.can_start(key) else []
        return presses

    def _chance(self, hint: str, pawn: Pawn, distance: float, ready: bool) -> float:
        match hint:
            case "never":
                return 0.0
            case "close":
                return 0.7 if ready and distance < 50 else 0.0
            case "attack":
                return 0.05 if ready and distance > 150 else 0.0
            case "evade":
                hurt = Health in pawn and pawn[Health].fraction < 0.6
                return 0.3 if hurt and distance < math.inf else 0.01
            case "defend":
                return 0.5 if distance < math.inf and _is_about_to_be_hit(pawn) else 0.0
        return 0.05 if ready else 0.0

    def _hold(self, player: Controller, keys: list[str]) -> None:
        for key in self._held:
            player.release(key)
        for key in keys:
            player.press(key)
        self._held = tuple(keys)


def _hint(ability: Ability) -> str:
    for tag in ability.tags:
        if tag.casefold().startswith(_HINT):
            return tag[len(_HINT) :].casefold()
    return ""


def _is_about_to_be_hit(pawn: Pawn) -> bool:
    here = position_of(pawn)
    return any(
        math.dist(here, position_of(each)) < 0.3 * each.speed
        and each.instigator is not pawn
        and not are_allies(each, pawn)
        for each in pawn.world.actors(Projectile)
    )
