"""One module per selector. A new one subclasses `Selector`, and is listed in ../__init__.pyi and ../_registry.py."""
