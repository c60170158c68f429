"""Actors, components, time, events, services and data."""
