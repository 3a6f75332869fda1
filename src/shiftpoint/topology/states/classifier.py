"""The classifier: boosted trees by default, or any of the user's in scikit-learn's manner.

scikit-learn grows the default trees, which are then copied into one plain array. That array is
safe to load, does not depend on scikit-learn's version, and scores a row in microseconds.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits
lazy from sklearn.base import clone
lazy from sklearn.ensemble import HistGradientBoostingClassifier

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import chunks

DEPTH = 3
"""Deeper trees learn single runs by heart."""

BINS = 255
"""The most that scikit-learn takes."""

NODES = 2 ** (DEPTH + 1) - 1

MOST_VOTE = 1e100
"""No fit gives as large a one, and the sum of such votes is finite."""

# The fields of a node. Node k has the children 2k + 1 and 2k + 2, and all leaves are at `DEPTH`.
COLUMN, VALUE = range(2)


@dataclass(frozen=True, eq=False)
class Forest:
    """`trees` is (rounds, states, nodes, 2). A node's value is its threshold, or a leaf's vote."""

    trees: Floats

    @classmethod
    def grow(cls, features: Floats, numbers: Ints) -> Self:
        """Fit the default classifier.

        It is given the columns in bins, since with weights its own binning takes most of the time.
        """
        edges = np.quantile(features, np.arange(1, BINS) / BINS, axis=0)
        binned = np.column_stack(list(map(np.searchsorted, edges.T, features.T, strict=False)))
        model = default_model()  # loads OpenMP, which can be limited only from then on
        # Its threads spin while they wait, and all but stop on a machine that is busy.
        with threadpool_limits(1, "openmp"):
            forest = cls.copy_of(model.fit(binned, numbers))
        splits = forest.trees[:, :, : NODES // 2]
        splits[..., VALUE] = edges[splits[..., VALUE].astype(int), splits[..., COLUMN].astype(int)]
        return forest

    @classmethod
    def copy_of(cls, model: Any) -> Self:
        """With two states there are trees only for the second, and the first gets no votes."""
        trees = np.zeros((len(model._predictors), len(model.classes_), NODES, 2))
        voted = trees[:, -model.n_trees_per_iteration_ :]
        for targets, sources in zip(voted, model._predictors, strict=True):
            for tree, source in zip(targets, sources, strict=True):
                _copy_nodes(source.nodes, 0, tree, 0)
        voted[0, :, NODES // 2 :, VALUE] += model._baseline_prediction.reshape(-1, 1)
        return cls(trees)

    def fits(self, columns: int, states: int) -> bool:
        """Whether the trees are sound for such a table. The kernel checks no bounds."""
        if self.trees.shape[1:] != (states, NODES, 2) or np.isnan(self.trees).any():
            return False
        if np.abs(self.trees[:, :, NODES // 2 :]).max(initial=0) > MOST_VOTE:
            return False
        return bool(np.isin(self.trees[..., COLUMN], np.arange(columns)).all())

    def predict_proba(self, features: Floats) -> Floats:
        votes = np.zeros((len(features), self.trees.shape[1]))
        for start, stop in chunks(len(features), self.trees[..., 0, 0].size * DEPTH):
            _vote(self.trees, np.ascontiguousarray(features[start:stop]), votes[start:stop])
        return votes


def default_model() -> Any:
    """Early stopping is off, since it would validate on shuffled windows that overlap."""
    return HistGradientBoostingClassifier(
        max_depth=DEPTH, class_weight="balanced", early_stopping=False, random_state=0
    )


def train(model: Any, features: Floats, numbers: Ints) -> Any:
    """A fitted copy of `model`, or if None the default. `numbers` count the states from 0."""
    if model is None:
        return Forest.grow(features, numbers)
    fitted = clone(model, safe=False)
    fitted.fit(features, numbers)
    return fitted


def score(classifier: Any, features: Floats, states: int) -> Floats:
    """A score for each window and state, or NaN for a window without features."""
    void = np.isnan(features[:, 0])
    if np.count_nonzero(void) or not len(void):
        scores = np.full((len(features), states), np.nan)
        if not void.all():
            scores[~void] = score(classifier, features[~void], states)
        return scores
    if not hasattr(classifier, "predict_proba"):
        return np.asarray(np.eye(states)[classifier.predict(features)])
    return np.array(classifier.predict_proba(features), np.float64).reshape(len(features), states)


def _copy_nodes(nodes: Any, source: int, tree: Floats, target: int) -> None:
    """A leaf above the last level is copied to all the places below it."""
    node = nodes[source]
    if target >= NODES // 2:
        tree[target, VALUE] = node["value"]
        return
    if not node["is_leaf"]:
        tree[target] = node["feature_idx"], node["num_threshold"]
    for side, child in enumerate(("left", "right"), start=1):
        _copy_nodes(nodes, source if node["is_leaf"] else node[child], tree, 2 * target + side)


@kernel
def _vote(trees: Floats, features: Floats, votes: Floats) -> None:
    """Add up the votes, which are 0 at first, and turn them into shares."""
    for row in range(len(features)):
        for stage in range(len(trees)):
            for state in range(trees.shape[1]):
                tree, node = trees[stage, state], 0
                for _ in range(DEPTH):
                    node = (
                        2 * node + 1 + (features[row, int(tree[node, COLUMN])] > tree[node, VALUE])
                    )
                votes[row, state] += tree[node, VALUE]
        own, top, total = votes[row], votes[row].max(), 0.0
        for state in range(len(own)):
            own[state] = math.exp(own[state] - top)
            total += own[state]
        for state in range(len(own)):
            own[state] /= total
