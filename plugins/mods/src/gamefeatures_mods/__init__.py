"""Lets players install, lock and share mods.

Each name is imported on first use, since a game that has mods imports this package as it starts.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
