"""How well the coming state is predicted on data that the model has not seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Bools, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import checkpoint, portion
from shiftpoint.core.result import Result
from shiftpoint.topology.states.classifier import score, train
from shiftpoint.topology.states.examples import Examples
from shiftpoint.topology.states.runs import State
lazy from shiftpoint.draw.states import draw_confusion

FOLDS = 5

FORMAT_VERSION = 1
"""Of the JSON, which the command writes as it is."""

RIVALS = {"model": "the model", "plain": "without topology", "stays": "the label stays"}

type Fold = tuple[Bools, Bools]


@dataclass(frozen=True, eq=False)
class Score:
    """`confusion` counts windows, with a row for each true state and a column for each predicted.

    `balanced_accuracy` is the mean over the true states of the share predicted rightly.
    """

    balanced_accuracy: float
    macro_f1: float
    confusion: Ints


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation(Result):
    """The scores of the pooled predictions for held-out windows.

    Attributes
    ----------
    model, plain, stays
        The `Score` of the model; of the same without its topological columns; and of "the label
        stays as it is", which needs the present label and so is not open to the other two.
    held_out
        What was held out, in words.
    outlook
        The prediction after the last row in words, which the command adds.
    """

    model: Score
    plain: Score
    stays: Score
    states: tuple[State, ...]
    held_out: str
    outlook: str | None = None

    def __len__(self) -> int:
        return len(RIVALS)

    @property
    def balanced_accuracy(self) -> float:
        """That of the model."""
        return self.model.balanced_accuracy

    def lines(self) -> Iterator[str]:
        yield self._headline()
        for name, words in RIVALS.items():
            each = getattr(self, name)
            scores = f"balanced accuracy {each.balanced_accuracy:.3f}, macro F1 {each.macro_f1:.3f}"
            yield f"  {words + ':':<18}{scores}"
        names = [text.printable(state) for state in self.states]
        cells = [["true \\ predicted", *names]]
        for name, counts in zip(names, self.model.confusion.tolist(), strict=True):
            cells.append([name, *(f"{count:,}" for count in counts)])
        first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        for name, *row in cells:
            yield "  ".join(["", name.ljust(first), *map(str.rjust, row, widths, strict=False)])
        if unseen := list(compress(self.states, self.model.confusion.sum(axis=1) == 0)):
            yield f"  not tested, since no held-out window has it: {text.listing(unseen)}; add runs"
        if self.outlook:
            yield text.printable(self.outlook)

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {"predictor": list(RIVALS)} | {
            column: [getattr(getattr(self, name), column) for name in RIVALS]
            for column in ("balanced_accuracy", "macro_f1")
        }

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the confusion matrix."""
        scores = (
            f"{words} {getattr(self, name).balanced_accuracy:.3f}" for name, words in RIVALS.items()
        )
        title = f"{self._headline()}\nbalanced accuracy: {', '.join(scores)}"
        return draw_confusion(ax, self.model.confusion, list(map(str, self.states)), title)

    def _headline(self) -> str:
        ahead = text.count(self.settings["horizon"], "row")
        windows = text.count(int(self.model.confusion.sum()), "window")
        return f"the state {ahead} ahead, in {windows} of {self.held_out}"

    def _findings(self) -> Mapping[str, Any]:
        names = ("states", "held_out", *RIVALS, "outlook")
        return {"format_version": FORMAT_VERSION} | {name: getattr(self, name) for name in names}


def cut_folds(examples: Examples, gap: int) -> tuple[list[Fold], str]:
    """Which windows to train on and which to test, and that in words.

    One run is cut into blocks, each tested on a model of the windows at least `gap` rows earlier.
    """
    runs, numbers = np.unique(examples.runs, return_inverse=True)
    if len(runs) > 1:
        tests = [numbers % FOLDS == fold for fold in range(min(len(runs), FOLDS))]
        return [(~test, test) for test in tests], f"{len(runs):,} held-out runs"
    rows = examples.rows
    blocks = np.arange(len(rows)) * (FOLDS + 1) // len(rows)
    tests = [blocks == block for block in np.unique(blocks)[1:]]
    folds = [(rows <= rows[test][0] - gap, test) for test in tests]
    if not (folds := [fold for fold in folds if fold[0].any()]):
        raise InputError(
            f"the one run has only {text.count(len(rows), 'labelled window')}, too few to hold any "
            "out; give more rows or more runs"
        )
    return folds, "later blocks of one run"


def cross_validate(
    model: Any, examples: Examples, folds: list[Fold], own: Ints, plain: Ints, states: int
) -> dict[str, Score]:
    """Score the model on its `own` columns, and its two rivals."""
    truth = np.concatenate([examples.coming[test] for _, test in folds])
    guesses = {"stays": np.concatenate([examples.present[test] for _, test in folds])}
    with portion(0.0, 0.5):
        guesses["model"] = guesses["plain"] = _held_out(model, examples, own, folds)
    if not np.array_equal(own, plain):
        with portion(0.5, 1.0):
            guesses["plain"] = _held_out(model, examples, plain, folds)
    return {name: _score(truth, guess, states) for name, guess in guesses.items()}


def _held_out(model: Any, examples: Examples, columns: Ints, folds: list[Fold]) -> Ints:
    features, guesses = examples.features[:, columns], []
    for done, (training, test) in enumerate(folds):
        known, numbers = np.unique(examples.coming[training], return_inverse=True)
        with portion(done / len(folds), (done + 1) / len(folds)):
            scores = np.ones((test.sum(), 1))  # where only one state was seen
            if len(known) > 1:
                scores = score(
                    train(model, features[training], numbers), features[test], len(known)
                )
            checkpoint(1.0)
        guesses.append(known[scores.argmax(axis=1)])
    return np.concatenate(guesses)


def _score(truth: Ints, guesses: Ints, states: int) -> Score:
    """A guess that is none of the states is wrong, and has no column."""
    confusion = np.zeros((states, states + 1), dtype=np.int64)
    np.add.at(confusion, (truth, guesses), 1)
    right, true, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)[:-1]
    both = true + predicted
    recall, f1 = right[true > 0] / true[true > 0], 2 * right[both > 0] / both[both > 0]
    return Score(float(recall.mean()), float(f1.mean()), confusion[:, :-1])
