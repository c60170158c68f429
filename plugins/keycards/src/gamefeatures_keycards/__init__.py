"""Cards that open the doors and chests of their colour."""
