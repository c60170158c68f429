"""Makes a program of a game, for players who have no Python."""
