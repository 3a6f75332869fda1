"""Window features for scikit-learn."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import chunks
from shiftpoint.topology.correlation import FEWEST_CHANNELS
from shiftpoint.topology.matrices import as_matrices, as_reals
from shiftpoint.topology.recipe import Recipe
from shiftpoint.topology.rips.workspace import MAX_MEMORY


class WindowFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn windows (windows, rows, channels) into features (windows, columns).

    It learns nothing, so a window's features never depend on another window. The options are those
    of `features`. With `dissimilarity="precomputed"` it takes matrices (windows, n, n). For one or
    two channels, give `dissimilarity="delay"` and the `delay`.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from shiftpoint import simulate, topology
    >>> data = simulate.kuramoto_runs(runs=4, channels=10)
    >>> windows, labels, runs = topology.labelled_windows(data.signal, data.labels, stride=25)
    >>> pipeline = make_pipeline(WindowFeatures("article"), DecisionTreeClassifier())
    >>> pipeline.fit(windows, labels).predict(windows[-1:])
    array([2])
    """

    def __init__(
        self,
        columns: str | Sequence[str] = "default",
        *,
        dissimilarity: str = "pearson",
        difference: bool = False,
        delay: int | None = None,
        embedding: int = 3,
        max_scale: float | None = None,
        bins: int = 100,
        layers: int = 1,
        power: float = 2.0,
        grid: Sequence[float] = (0.0, 1.0),
        max_memory: float = MAX_MEMORY,
    ) -> None:
        self.columns, self.dissimilarity, self.difference = columns, dissimilarity, difference
        self.delay, self.embedding, self.max_scale = delay, embedding, max_scale
        self.bins, self.layers, self.power, self.grid = bins, layers, power, grid
        self.max_memory = max_memory

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the options, and nothing more."""
        Recipe.of(**self.get_params())
        return self

    def transform(self, X: Any) -> Floats:
        """The features, with a row of NaN for a window that has too few values."""
        recipe = Recipe.of(**self.get_params())
        if recipe.dissimilarity == "precomputed":
            windows = as_matrices(X, 3)
            if windows.shape[2] < FEWEST_CHANNELS:
                raise InputError(f"the matrices need at least {FEWEST_CHANNELS} points; add some")
        else:
            windows = _as_windows(X)
            recipe = recipe.but(window=windows.shape[1])
        if not (recipe.delay if recipe.embeds else windows.shape[2] >= FEWEST_CHANNELS):
            raise InputError(
                f"windows need at least {FEWEST_CHANNELS} channels, or else "
                "dissimilarity='delay' and a delay, such as a quarter of the cycle in rows"
            )
        return recipe.measure(windows).values

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        return np.array(Recipe.of(**self.get_params()).chosen.names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags


def _as_windows(data: Any) -> NDArray[Any]:
    windows = as_reals("windows", data)
    if windows.ndim != 3 or not windows.shape[2]:
        raise InputError(
            f"windows must have the shape (windows, rows, channels); got {windows.shape}. "
            "labelled_windows cuts them, and features takes a whole series"
        )
    for start, stop in chunks(len(windows), windows[:1].size):
        if (infinite := np.isinf(windows[start:stop])).any():
            which, row, channel = np.unravel_index(infinite.argmax(), infinite.shape)
            raise InputError(
                f"row {row} of channel {channel} in window {start + which} is infinite; "
                "correct it, or mark it as missing"
            )
    return windows
