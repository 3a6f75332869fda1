"""An attribute that is worked out on first use."""

import sys
from functools import cached_property as cached_property
from typing import TYPE_CHECKING

if sys.version_info < (3, 12) and not TYPE_CHECKING:

    class cached_property(cached_property):
        """Without the lock of Python 3.11, which lets only one instance compute at a time."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value
