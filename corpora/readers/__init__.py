"""A public module for each input format, listed in `_registry.FORMATS`. Private modules are shared by formats."""
