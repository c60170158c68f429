"""Drawing: the world, its effects and the HUD. Nothing here changes the game."""
