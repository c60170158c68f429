"""The actions that come with the core."""
