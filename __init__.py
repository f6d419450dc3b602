"""Sorts course videos and other micro-learning units into named subjects, and keeps them sorted."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # __init__.pyi lists the names
