"""Finding, loading and activating features."""
