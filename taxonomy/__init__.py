"""The taxonomy and its units: the tree, decisions, unit identity, cluster matching, diffs and run guards. No I/O."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # __init__.pyi lists the names
