"""A change in plain words."""

from shiftpoint.core import text
from shiftpoint.core.change import Change, Effect
from shiftpoint.core.series import Series


def headline(change: Change, series: Series) -> str:
    """Such as "fell in 1899 from about 1,100 to 850 (-23%)"."""
    when = series.phrase(change.index)
    verb = "rose" if change.direction == "rise" else "fell"
    if change.kind == "spread":
        words = f"spread {verb} {when} {levels(change)}"
    elif change.kind == "level":
        words = f"{verb} {when} {levels(change)}"
    elif not change.bends:
        words = f"{verb} {when} {levels(change)}, and its trend went {_slopes(change)}"
    else:
        words = f"trend {verb} {when} {_slopes(change)}"
    if len(series.names) == 1:
        return words
    others = [each.column for each in change.effects if each.column != change.column]
    also = f"; {text.listing(others, most=3)} changed too" if others else ""
    return f"{text.printable(change.column)}: {words}{also}"


def certainty(change: Change, series: Series) -> str:
    """Such as "p = 0.0012; 95% intervals: place 1897 to 1900, size -310 to -190". May be empty."""
    intervals = []
    if change.index_interval:
        first, last = map(series.label, change.index_interval)
        intervals.append(f"place {first}" + ("" if first == last else f" to {last}"))
    if change.difference_interval and not change.bends:
        low, high = change.difference_interval
        ends = [text.number(end, beside=max(high - low, abs(high) / 100)) for end in (low, high)]
        intervals += [f"size {ends[0]} to {ends[1]}"] if high > low else []
    parts = [] if change.pvalue is None else [text.pvalue(change.pvalue)]
    return "; ".join(parts + ([f"95% intervals: {', '.join(intervals)}"] if intervals else []))


def tag(change: Change, series: Series) -> str:
    """A few words to write beside the change in a plot."""
    if change.bends:
        size = f"trend {change.direction}s"
    elif change.ratio is None:
        size = "+" * (change.difference > 0) + text.number(change.difference)
    else:
        size = text.percent(change.ratio)
    return f"{series.label(change.index)}\n{'spread ' * (change.kind == 'spread')}{size}"


def levels(effect: Effect) -> str:
    """Such as "from about 1,100 to 850 (-23%)"."""
    percent = "" if effect.ratio is None else f" ({text.percent(effect.ratio)})"
    return _from_to(effect.before, effect.after, effect.difference) + percent


def _slopes(effect: Effect) -> str:
    before, after = effect.slope_before or 0.0, effect.slope_after or 0.0
    return f"{_from_to(before, after, after - before)} a step"


def _from_to(before: float, after: float, difference: float) -> str:
    first, second = (text.number(value, beside=difference) for value in (before, after))
    return f"from about {first} to {second}"
