"""Putting features into worlds and taking them out, whole or not at all."""
