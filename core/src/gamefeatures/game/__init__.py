"""The engine and its games: opening, travel and reloading."""
