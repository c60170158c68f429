"""The manual's screens and diagrams."""
