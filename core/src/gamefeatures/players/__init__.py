"""Players, their pawns, their input and their HUD."""
