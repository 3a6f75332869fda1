"""The change-point statistics straight from their definitions. `peer` gives R cpm's variants."""

import numpy as np
from scipy.special import digamma
from scipy.stats import hypergeom, rankdata


def splits(name, x, *, smoothing=0.1, peer=False, edge=2):
    """D for the split after each value, and 0 where a side is too short."""
    x, values = np.asarray(x, dtype=float), np.zeros(len(x))
    edge = edge if name.startswith("exponential") else 2
    for k in range(edge, len(x) - edge + 1):
        values[k - 1] = split(name, x, k, peer)
        if name == "fet" and k > 2:
            values[k - 1] = (1 - smoothing) * values[k - 2] + smoothing * values[k - 1]
    return values


def split(name, x, k, peer):
    t, m, left, right = len(x), len(x) - k, x[:k], x[k:]
    v, v1, v2 = (len(each) * each.var() for each in (x, left, right))
    if name == "student":
        return np.sqrt((t - 4) * max(v - v1 - v2, 0) / (v1 + v2))
    if name == "bartlett":
        gain = (t - 2) * np.log((v1 + v2) / (t - 2)) - (k - 1) * np.log(v1 / (k - 1))
        gain -= (m - 1) * np.log(v2 / (m - 1))
        return gain / (1 + (1 / (k - 1) + 1 / (m - 1) - 1 / (t - 2)) / 3)
    sizes, signs = np.array([t, k, m]), np.array([1, -1, -1])
    if name.startswith("glr"):
        gain = signs @ (sizes * np.log([v, v1, v2] / sizes))
        if name == "glr":
            return gain / (1 - signs @ (11 / 12 / sizes + 1 / sizes**2))
        return 2 * gain / (signs @ (sizes * (np.log(2 / sizes) + digamma((sizes - 1) / 2))))
    if name.startswith("exponential"):
        gain = 2 * signs @ (sizes * np.log([x.mean(), left.mean(), right.mean()]))
        mean = 2 * signs @ (sizes * (digamma(sizes / (1 + peer)) - np.log(sizes)))
        return gain if name == "exponential" else gain / mean
    if name == "fet":
        return hypergeom.sf(left.sum(), t, x.sum(), k)
    return by_ranks(name, x, k, peer)


def by_ranks(name, x, k, peer):
    t, m = len(x), len(x) - k
    u = rankdata(x) - (t + 1) / 2
    level = u[:k].sum() / np.sqrt(k * m * (t + 1) / 12)
    spread = (u[:k] ** 2 - (t**2 - 1) / 12).sum() / np.sqrt(k * m * (t + 1) * (t**2 - 4) / 180)
    if name in ("mann_whitney", "mood", "lepage"):
        return {"mann_whitney": abs(level), "mood": abs(spread), "lepage": level**2 + spread**2}[
            name
        ]
    below = x <= x[:, None]
    if name == "cvm":
        total = k * m / t**2 * ((below[:, :k].mean(axis=1) - below[:, k:].mean(axis=1)) ** 2).sum()
        variance = (t + 1) * (4 * k * m * t - 3 * (k**2 + m**2) - 2 * k * m) / (180 * t**2 * k * m)
        return (total - (1 + 1 / t) / 6) / np.sqrt(variance)
    m += peer
    gap = np.abs(below[:, :k].mean(axis=1) - below[:, k:].sum(axis=1) / m).max()
    high, low = max(k, m), min(k, m)
    correction = 1 / 2 if high > 2 * low else 2 / 3 if high % low == 0 else 2 / 5
    z = gap * np.sqrt(k * m / (k + m)) + correction / np.sqrt(high)
    return 1 - 2 * (np.exp(-2 * z**2) - np.exp(-8 * z**2)) if peer else z


def alarms(name, x, threshold, *, startup=20, window=None, replay=False, **options):
    """The detection time and the change of each alarm."""
    found, start, stop = [], 0, startup
    while stop <= len(x):
        first = max(start, stop - (window or stop))
        values = splits(name, x[first:stop], **options)
        if values.max() > threshold:
            found.append((stop, first + int(values.argmax()) + 1))
            start = found[-1][1] if replay else stop
            stop = start + startup - 1
        stop += 1
    return found
