"""Build a game out of separately installed features.

`__init__.pyi` lists the public names. Each is imported on first use, from a private module.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
