"""Actors and components, and their lives."""
