"""Widgets, and the slots and layers that hold them."""
