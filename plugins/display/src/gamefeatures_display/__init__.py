"""A window for top-down games: devices, drawing, sound and menus."""
