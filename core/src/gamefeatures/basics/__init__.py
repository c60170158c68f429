"""Scopes, tags, URLs, typed data files and errors: what every other layer stands on."""
