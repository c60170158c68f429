"""Bots. They play through the same input tags and axes as people."""
