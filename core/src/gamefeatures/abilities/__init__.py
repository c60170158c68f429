"""Abilities, and the input tags that start them."""
