"""Typed data files, patches, settings and tags."""
