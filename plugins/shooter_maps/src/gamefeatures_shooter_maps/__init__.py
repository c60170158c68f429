"""Arenas and a streamed world for the shooter."""
