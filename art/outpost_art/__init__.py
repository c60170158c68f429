"""Outpost's pictures, sounds and maps."""
