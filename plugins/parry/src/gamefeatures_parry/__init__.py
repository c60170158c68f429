"""Send slow projectiles back where they came from."""
