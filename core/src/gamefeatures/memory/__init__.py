"""State that waits: of a level that is unloaded, a player who is away, or a missing feature."""
