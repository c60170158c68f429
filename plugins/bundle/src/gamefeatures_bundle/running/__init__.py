"""What runs in a bundle, on the player's machine."""
