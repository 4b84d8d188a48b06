"""Probabilistic graphical models: build, load, query and trace them. This imports no Qt."""

import lazy_loader

# The names are listed in __init__.pyi, which editors and type checkers read too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
