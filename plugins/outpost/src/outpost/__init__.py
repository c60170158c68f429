"""Outpost, a tower defence. These names are for its mods."""

from outpost.battle import Battle, Campaign
from outpost.board import Board, Cell, Route
from outpost.commands import Build, CallWave, March, Retry, Sell, SetSpeed, Upgrade
from outpost.enemies import Enemy, EnemyDefeated, EnemyEscaped, enemies_near, spawn_enemy
from outpost.kinds import Difficulty, EnemyKind, Group, Stage, TowerKind, Waves
from outpost.swarms import SwarmDefeated, Swarmer, SwarmEscaped, hurt_swarm, spawn_swarmer
from outpost.towers import Tower

__all__ = [
    "Battle",
    "Board",
    "Build",
    "CallWave",
    "Campaign",
    "Cell",
    "Difficulty",
    "Enemy",
    "EnemyDefeated",
    "EnemyEscaped",
    "EnemyKind",
    "Group",
    "March",
    "Retry",
    "Route",
    "Sell",
    "SetSpeed",
    "Stage",
    "SwarmDefeated",
    "SwarmEscaped",
    "Swarmer",
    "Tower",
    "TowerKind",
    "Upgrade",
    "Waves",
    "enemies_near",
    "hurt_swarm",
    "spawn_enemy",
    "spawn_swarmer",
]
