"""The command line. Commands use other packages' lazy exports, so that --help does not load NumPy."""

from ._main import main

__all__ = ["main"]
