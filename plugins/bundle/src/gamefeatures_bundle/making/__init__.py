"""What runs on the machine of the game's maker."""
