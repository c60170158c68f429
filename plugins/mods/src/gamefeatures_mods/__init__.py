"""Lets players install, lock and share mods."""
