"""Ensembles of curves: where a new one will run, and whether an observed one belongs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
