"""The FOCuS chart."""

from typing import Any, Unpack

from shiftpoint.core.errors import check_positive
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.chart import Chart, Options


class Focus(Chart):
    """FOCuS: the likelihood ratio for a change of any size at any time, in logarithmic time.

    Given `sigma` but no `baseline`, it is the textbook form for an unknown normal mean. So it is
    for the gamma family, and for counts given `expected` or `threshold`. `Chart` describes the
    other options.

    Parameters
    ----------
    expected
        A rough value of an unknown rate, at which the threshold is simulated.

    References
    ----------
    Romano, Eckley, Fearnhead and Rigaill (2023), "Fast online changepoint detection via functional
    pruning CUSUM statistics".

    Examples
    --------
    >>> print(Focus(baseline=0, sigma=1, threshold=7).update_many([0.3, -1, 0.2, 3.1, 2.9])[0])
    rose at index 3 from about 0 to 3.0; alarm at index 4
    """

    _kind = at.FOCUS

    def __init__(
        self, family: str = "normal", *, expected: float | None = None, **options: Unpack[Options]
    ) -> None:
        expected = None if expected is None else check_positive("expected", expected)
        super().__init__(family, {"expected": expected}, **options)

    def _planned_mean(
        self,
        baseline: float | None,
        sigma: float | None,
        threshold: float | None,
        own: dict[str, Any],
    ) -> float | None:
        if baseline is not None or (sigma is not None and self._code != at.NORMAL):
            return super()._planned_mean(baseline, sigma, threshold, own)
        if self._code in (at.NORMAL, at.GAMMA):
            return 1.0 if sigma is not None or self._code == at.GAMMA else None
        expected: float | None = own["expected"]
        return 0.5 if expected is None and threshold is not None else expected
