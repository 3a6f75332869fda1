"""The layout of a chart: one array, because each array passed to a kernel costs time."""

CUSUM, ROBERTS, EWMA, FOCUS = range(4)
NORMAL, POISSON, BINOMIAL, GAMMA = range(4)

# Fixed. Values are read as (x - ORIGIN) * UNIT, in which the mean is MEAN (NaN if it is unknown)
# and the variance VARIANCE for each unit of exposure. Each side has an entry, the rise first: it is
# WATCHED or not, and its score is SLOPES * x - OFFSETS * exposure.
KIND, FAMILY, ORIGIN, UNIT, MEAN, VARIANCE, SHAPE, EXPOSURE = range(8)
LIMIT, LATTICE, GROWTH, SMOOTHING, EXACT = range(8, 13)
WATCHED, SLOPES, OFFSETS = range(13, 19, 2)

SEEN, MISSING = range(19, 21)

# Cleared by an alarm. A mark is an index, with the exposure and total of the run before it.
RUN = 21
WEIGHT, TOTAL, CENTRE, AVERAGE, GROWN, STATISTIC, SIDE = range(RUN, RUN + 7)
SUMS, RATIOS, SIZES = range(RUN + 7, RUN + 13, 2)
MARK = 3
BEST = RUN + 13
STARTS = BEST + MARK
HULLS = STARTS + 2 * MARK

HULL = 64
"""Noise keeps about ln(n) points on a hull. A smooth curve keeps more, and they are thinned."""

SIZE = HULLS + 2 * HULL * MARK
