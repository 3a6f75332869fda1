"""The Gaussian process with parameters fitted to standardised values."""

from dataclasses import replace

import numpy as np

from shiftpoint.bayes.default.noise import OUTLIERS, QUIETEST, roughness
from shiftpoint.bayes.evidence import maximise
from shiftpoint.bayes.recursion.filter import Filter
from shiftpoint.bayes.rows import compiled, with_lags
from shiftpoint.core.arrays import Floats
from shiftpoint.models.priors.process import USUAL, AutoregressiveGP

FITTED_ROWS = 500
FITTED_HYPOTHESES = 48
"""Three parameters need no more than these, and the fit takes dozens of passes."""

ROUGHLY = 1e-3
"""A share of the log evidence. Closer fits find the same changes."""


def process_rows(model: AutoregressiveGP, values: Floats) -> Floats:
    """The first values have too few before them, so their rows are missing."""
    return with_lags(values, np.full(model.max_lag, 0.0 if model.pad else np.nan))


def first_guess(model: AutoregressiveGP, values: Floats) -> AutoregressiveGP:
    return replace(
        model,
        scale=1.0,
        length_scale=2 * model.max_lag**0.5,
        noise_level=max(roughness(values), QUIETEST),
        outlier_probability=model.outlier_probability or OUTLIERS,
    )


def fit_process(model: AutoregressiveGP, values: Floats, chances: Floats) -> AutoregressiveGP:
    """By the evidence, which allows for changes, of the middle of the values."""
    first = max(len(values) - FITTED_ROWS, 0) // 2
    values = values[first : first + FITTED_ROWS]
    rows = process_rows(model, values)

    def log_evidence(candidate: AutoregressiveGP) -> float:
        # Neither a cutoff nor an outlier may come and go, or the evidence would jump.
        smooth = replace(candidate, cutoff=0.0, outlier_probability=0.0)
        running = Filter(compiled(smooth), chances, FITTED_HYPOTHESES)
        running.advance(rows, 0, len(rows))
        return running.log_evidence

    return maximise(first_guess(model, values), list(USUAL), log_evidence, settled=ROUGHLY)
