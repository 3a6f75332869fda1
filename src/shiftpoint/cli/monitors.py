"""The options that choose a monitor."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli.options import MeanRunLength, check_options, option
from shiftpoint.core.errors import InputError, check_choice
lazy from shiftpoint.online import Detector
lazy from shiftpoint.online.statistics.registry import STATISTICS
lazy from shiftpoint.online.storage import kind_named

KINDS = {
    "monitor": "Monitor",
    "cusum": "Cusum",
    "ewma": "Ewma",
    "focus": "Focus",
    "shiryaev-roberts": "ShiryaevRoberts",
    "shiryaev": "Shiryaev",
    "bayes": "Bocpd",
    "argp": "Bocpd",
}

USUAL_ARL0 = 1000


@dataclass(frozen=True)
class Choice:
    """None leaves an option to the monitor, or to the state that is resumed."""

    method: Annotated[
        str | None,
        option("NAME", f"{', '.join(KINDS)}, or a change-point model such as mann_whitney."),
    ] = None
    arl0: Annotated[
        float | None, option("N", "The mean number of values between false alarms; 1000.")
    ] = None
    period: Annotated[int | None, option("N", "The number of values in a cycle.")] = None
    threshold: Annotated[float | None, option("VALUE", "A raw threshold, in place of --arl0.")] = (
        None
    )
    baseline: Annotated[float | None, option("MEAN", "For a chart: the known mean.")] = None
    sigma: Annotated[float | None, option("VALUE", "For a chart: the known deviation.")] = None
    family: Annotated[str | None, option("NAME", "For a chart: such as normal or poisson.")] = None
    side: Annotated[str | None, option("both|rise|fall", "For a chart: what to watch for.")] = None
    mean_run_length: MeanRunLength = None

    def detector(self) -> Detector:
        kind, options = self._wanted()
        if self.arl0 is not None and self.threshold is not None:
            raise InputError("give --arl0 or --threshold, not both")
        known = kind(threshold=0.5).settings.keys()
        check_options(self.method or "monitor", options.keys() - known)
        detector: Detector = kind(**({"arl0": USUAL_ARL0} if "arl0" in known else {}) | options)
        return detector

    def check_resumes(self, saved: Detector, name: object) -> None:
        """Refuse options that contradict a saved monitor."""
        kind, options = self._wanted()
        differs = any(saved.settings.get(option) != value for option, value in options.items())
        if differs or (self.method and type(saved) is not kind):
            raise InputError(
                f"{name} holds {saved!r}, which the options contradict; "
                "leave them out to resume it, or use another --state"
            )

    def _wanted(self) -> tuple[Any, dict[str, Any]]:
        options = {name: value for name, value in asdict(self).items() if value is not None}
        method = check_choice("--method", options.pop("method", "monitor"), [*KINDS, *STATISTICS])
        if KINDS.get(method) == "Bocpd":
            options["model"] = shiftpoint.models.AutoregressiveGP() if method == "argp" else None
        if method in KINDS:
            return kind_named(KINDS[method]), options
        return kind_named("ChangePointModel"), {**options, "statistic": method}
