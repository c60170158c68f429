"""Grenades that bounce off walls and burst."""

from shooter_grenades.grenade import Grenade, ThrowGrenade

__all__ = ["Grenade", "ThrowGrenade"]
