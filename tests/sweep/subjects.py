"""Everything public. A new callable adds a line to one of these tables."""

from tests.sweep.arrays import ARRAYS
from tests.sweep.calls import OTHERS
from tests.sweep.series import MONITORS, SERIES

WITH_DATA = SERIES + MONITORS + ARRAYS
SUBJECTS = WITH_DATA + OTHERS
