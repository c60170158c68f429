"""The kernel: scopes, worlds, state and features. It imports none of the folders beside it."""
