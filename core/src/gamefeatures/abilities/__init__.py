"""Abilities, attributes, effects and cues."""
