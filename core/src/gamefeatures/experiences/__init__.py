"""Working out what a game is made of, and carrying that out in a world."""
