"""A top-down shooter, made of features."""

from shooter_core.equipment import Equipment, GiveWeapon
from shooter_core.feed import Announced
from shooter_core.health import Damaged, Eliminated, Healed, Health, heal, hurt
from shooter_core.hud.hero import AbilityIcon
from shooter_core.match import Match, Scored
from shooter_core.melee import Melee
from shooter_core.objectives import Objective
from shooter_core.pickups import Pickup
from shooter_core.player_stats import ScoreEliminations
from shooter_core.projectiles import Projectile, ProjectileArrived
from shooter_core.referee import PlayMatch
from shooter_core.respawning import ShooterMode
from shooter_core.steering import Steering
from shooter_core.teams import Member, Team, are_allies, colour_of, player_of, team_of, teams_in
from shooter_core.weapon import Weapon
from shooter_core.weapon_abilities import Fire, Reload, Rounds

__all__ = [
    "AbilityIcon",
    "Announced",
    "Damaged",
    "Eliminated",
    "Equipment",
    "Fire",
    "GiveWeapon",
    "Healed",
    "Health",
    "Match",
    "Melee",
    "Member",
    "Objective",
    "Pickup",
    "PlayMatch",
    "Projectile",
    "ProjectileArrived",
    "Reload",
    "Rounds",
    "ScoreEliminations",
    "Scored",
    "ShooterMode",
    "Steering",
    "Team",
    "Weapon",
    "are_allies",
    "colour_of",
    "heal",
    "hurt",
    "player_of",
    "team_of",
    "teams_in",
]
