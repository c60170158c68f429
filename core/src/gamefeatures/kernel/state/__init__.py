"""Capturing and restoring what play has changed."""
