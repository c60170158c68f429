"""Pawns, controllers and the actors that hold the state of a game."""
