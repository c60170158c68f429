"""A top-down shooter, made of features."""

from shooter_core.equipment import Equipment, Weapon
from shooter_core.health import Damaged, Eliminated, Health
from shooter_core.match import Match
from shooter_core.steering import AutoRun, Steering
from shooter_core.weapon_abilities import Fire, Reload, SelectWeapon

__all__ = [
    "AutoRun",
    "Damaged",
    "Eliminated",
    "Equipment",
    "Fire",
    "Health",
    "Match",
    "Reload",
    "SelectWeapon",
    "Steering",
    "Weapon",
]
