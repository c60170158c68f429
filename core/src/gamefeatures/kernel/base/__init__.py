"""Scopes, errors, faults, events, requests and files."""
