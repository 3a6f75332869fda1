"""What state comes next? A classifier on the features of windows."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_count, check_flags
from shiftpoint.core.native import as_frame
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.result import Settings, plain
from shiftpoint.online.storage import Storable
from shiftpoint.topology.extraction import cautions, check_length
from shiftpoint.topology.recipe import Recipe
from shiftpoint.topology.states import packing
from shiftpoint.topology.states.classifier import Forest, score, train
from shiftpoint.topology.states.examples import collect, with_rival
from shiftpoint.topology.states.result import States
from shiftpoint.topology.states.runs import Run, State, as_runs, check_runs
from shiftpoint.topology.states.switches import check_patience, follow, new_streak
from shiftpoint.topology.states.validation import Validation, cross_validate, cut_folds


class StatePredictor(Storable):
    """Learn from labelled runs which state follows a window of channels.

    Parameters
    ----------
    window, stride, columns, **options
        As for `features`.
    horizon
        The rows from the last of a window to the label that it predicts. At 1 that is little more
        than recognising the present state.
    model
        A classifier with `fit`, and `predict_proba` or `predict`. A copy is fitted, on states
        numbered from 0. By default gradient-boosted trees that weigh the states equally.

    Attributes
    ----------
    states, channels, label
        After `fit`: the states, the names of the channels, and that of the labels' column if any.
    classifier, validation, notes
        The fitted classifier, its `Validation` if one was made, and what was skipped on the way.

    Examples
    --------
    >>> from shiftpoint.simulate import kuramoto, kuramoto_runs
    >>> data = kuramoto_runs(runs=10, channels=20)
    >>> predictor = StatePredictor(stride=5).fit(data.signal, data.labels, validate=False)
    >>> coming = predictor.predict(kuramoto(channels=20, coupling=2, rng=1).signal)
    >>> [(switch.before, switch.after) for switch in coming.switches]
    [(0, 1), (1, 2)]
    """

    def __init__(
        self,
        *,
        window: int | None = None,
        stride: int = 1,
        horizon: int = 1,
        columns: str | Sequence[str] = "default",
        model: Any = None,
        **options: Any,
    ) -> None:
        self.stride, self.horizon = (
            check_count("stride", stride, least=1),
            check_count("horizon", horizon),
        )
        self._asked = self.recipe = Recipe.of(window=window, columns=columns, **options)
        if model is not None and (isinstance(model, type) or not hasattr(model, "fit")):
            raise InputError(f"model must be a classifier, such as SVC(); got {model!r:.60}")
        self.model = model
        self.classifier: Any = None
        self.states: tuple[State, ...] = ()
        self.channels: tuple[str, ...] = ()
        self.label: str | None = None
        self.validation: Validation | None = None
        self.notes: tuple[str, ...] = ()
        self._packed: bytes | None = None

    @property
    def settings(self) -> Settings:
        return Settings(**self.recipe.options, stride=self.stride, horizon=self.horizon)

    def fit(
        self,
        data: Any,
        labels: Any = None,
        *,
        runs: Any = None,
        times: Any = None,
        validate: bool = True,
        progress: Progress = None,
    ) -> Self:
        """Train on all the runs, after scoring the model and two rivals on held-out ones.

        Parameters
        ----------
        data
            An array (runs, rows, channels), a list of runs, or one table of rows by channels.
        labels
            The state of each row, which may be missing; or the name of their column.
        runs, times
            For one table: the run and the time of each row, or their columns' names. In a data
            frame they are found if left out.
        validate
            False skips the validation, which fits ten more models.
        """
        check_flags(validate=validate)
        parts = as_runs(data, labels, runs, times)
        recipe = check_runs(parts, self._asked)
        wider, rival = with_rival(recipe)
        with reporting(progress):
            with portion(0.0, 0.3 if validate else 0.9):
                examples, states, notes = collect(parts, wider, self.stride, self.horizon)
            own, validation = np.arange(len(recipe.chosen.names)), None
            if validate:
                folds, held_out = cut_folds(examples, recipe.rows + self.horizon)
                with portion(0.3, 0.9):
                    scores: dict[str, Any] = cross_validate(
                        self.model, examples, folds, own, rival, len(states)
                    )
                settings = Settings(**recipe.options, stride=self.stride, horizon=self.horizon)
                validation = Validation(
                    **scores, states=states, held_out=held_out, notes=notes, settings=settings
                )
            self.classifier = train(self.model, examples.features[:, own], examples.coming)
        self.recipe, self.states, self.channels = recipe, states, parts[0].names
        self.label, self.validation, self.notes = parts[0].label_name, validation, notes
        return self

    def predict(
        self,
        data: Any,
        labels: Any = None,
        *,
        times: Any = None,
        patience: int | None = None,
        progress: Progress = None,
    ) -> States:
        """Predict the coming state after each window of one run.

        `labels` are only for the plot. `patience` is as for `StateMonitor`.
        """
        self._check_fitted()
        patience = check_patience(patience, self.recipe.rows, self.stride)
        run = self._one_run(data, labels, times)
        windows = self.recipe.windows(run.values, self.stride)
        with reporting(progress):
            with portion(0.0, 0.9):
                measured = self.recipe.measure(windows)
            with portion(0.9, 1.0):
                scores = self.score(measured.values, windows)
        rows = np.arange(self.recipe.rows - 1, len(run), self.stride)
        return States(
            rows=rows,
            states=self.states,
            scores=scores,
            switches=tuple(follow(new_streak(), scores, rows, self.states, patience)),
            series=run,
            notes=(*run.notes, *cautions(self.recipe, *measured, run.names)),
            settings=Settings(**self.settings, patience=patience),
        )

    def score(self, features: Floats, windows: Floats) -> Floats:
        """The scores of windows. A row without any value brings no prediction."""
        scores = score(self.classifier, features, len(self.states))
        scores[np.isnan(windows[:, -1]).all(axis=1)] = np.nan
        return scores

    def _check_fitted(self) -> None:
        if not self.states:
            raise InputError("this predictor has learnt nothing yet; call fit first")

    def __repr__(self) -> str:
        learnt = f"states {text.listing(self.states)}" if self.states else "not fitted"
        return f"StatePredictor(window={self.recipe.rows}, horizon={self.horizon}): {learnt}"

    def __copy__(self) -> Self:
        """Without this, a copy would take the way through the saved state."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def _one_run(self, data: Any, labels: Any, times: Any) -> Run:
        if labels is None and (frame := as_frame(data)) is not None and self.label in frame.columns:
            labels = self.label
        run, *others = as_runs(data, labels, None, times)
        if others:
            raise InputError(
                f"predict takes one run, and got {len(others) + 1:,}; give each in turn"
            )
        if len(run.names) != len(self.channels):
            raise InputError(
                f"the predictor learnt from {text.count(len(self.channels), 'channel')} "
                f"({text.listing(self.channels, 3)}), and got {len(run.names):,}; give the same"
            )
        if run.missing == run.values.size:
            raise InputError("every value is missing; check the columns")
        check_length(len(run), self.recipe.rows)
        return run

    @property
    def _model(self) -> Any:
        return None if isinstance(self.classifier, Forest) else self.classifier

    def _header(self) -> dict[str, Any]:
        self._check_fitted()
        learnt = {"states": self.states, "channels": self.channels, "label": self.label}
        return dict(plain({"settings": self.settings, **learnt}))

    def _trees(self) -> dict[str, Floats]:
        return {"trees": self.classifier.trees} if self._model is None else {}

    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        return self._header(), self._trees() or {"classifier": packing.pack(self.classifier)}

    @classmethod
    def _from_state(cls, header: Mapping[str, Any], arrays: dict[str, Floats]) -> Self:
        predictor = cls(**header["settings"])
        predictor.states, predictor.channels = tuple(header["states"]), tuple(header["channels"])
        predictor.label, recipe = header["label"], predictor.recipe
        if len(set(predictor.states)) < 2 or not recipe.is_fixed(len(predictor.channels)):
            raise ValueError("the predictor is not fitted")
        if "trees" in arrays:
            predictor.classifier = Forest(arrays["trees"])
            if not predictor.classifier.fits(len(recipe.chosen.names), len(predictor.states)):
                raise ValueError("the trees do not fit the features")
        elif "classifier" in arrays:
            predictor._packed = arrays["classifier"].astype(np.uint8).tobytes()
        return predictor

    def _adopt(self, model: Any, trusted: Sequence[str]) -> None:
        if isinstance(model, StatePredictor):
            if model._header() != self._header():
                raise InputError("model= is not the predictor that was saved; give that one")
            model = model.classifier
        if model is not None:
            self.classifier = packing.check_fit(
                model, len(self.recipe.chosen.names), len(self.states)
            )
        elif self.classifier is None:
            self.classifier = packing.unpack(self._packed, trusted)
        self.model, self._packed = self._model, None
