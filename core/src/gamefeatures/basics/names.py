"""How the names of features and their files are compared."""


def normal_name(name: str) -> str:
    """Return the one spelling of a feature name or id: lower case, with `_` for `-`."""
    return name.casefold().replace("-", "_")
