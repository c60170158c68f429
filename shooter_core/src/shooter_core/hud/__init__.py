"""The shooter's widgets. They read only what reaches clients, so they work in any kind of game."""
