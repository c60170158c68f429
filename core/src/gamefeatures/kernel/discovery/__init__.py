"""Finding features and reading their manifests. No feature is imported here."""
