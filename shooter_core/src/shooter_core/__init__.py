"""A top-down shooter, made of features."""

from shooter_core.equipment import Equipment, Weapon
from shooter_core.health import Damaged, Eliminated, Healed, Health
from shooter_core.match import Match
from shooter_core.steering import AutoRun, Steering
from shooter_core.weapon_abilities import Fire, Reload, Rounds, SelectWeapon

__all__ = [
    "AutoRun",
    "Damaged",
    "Eliminated",
    "Equipment",
    "Fire",
    "Healed",
    "Health",
    "Match",
    "Reload",
    "Rounds",
    "SelectWeapon",
    "Steering",
    "Weapon",
]
