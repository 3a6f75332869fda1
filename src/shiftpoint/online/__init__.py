"""Streams: monitors that raise alarms at a stated false-alarm rate, and can be saved."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
