"""When, by how much and because of what: one step, a planned intervention, and causal models."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
