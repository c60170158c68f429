"""The engine, its games, and the experiences that they load."""
