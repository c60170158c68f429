"""Loading a feature's code, actions and data."""
