"""What a plugin needs to keep one world like another."""
