"""Events in time: changes of rate, waves of counts, and how alike two stretches are."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
