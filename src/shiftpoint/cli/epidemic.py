"""The options of `shiftpoint simulate sir`."""

from dataclasses import dataclass
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli.options import option


@dataclass(frozen=True)
class Epidemic:
    """An ensemble of the SIR model."""

    curves: Annotated[int, option("N", "For sir: the number of epidemics.", min=1)] = 200
    beta: Annotated[float, option("CHANCE", "For sir: of infection, times I / N.")] = 0.1
    gamma: Annotated[float, option("CHANCE", "For sir: of recovery in a day.")] = 0.03
    initial: Annotated[tuple[int, int, int], option("S I R", "For sir: at day 0.")] = (950, 50, 0)

    def columns(self, n: int, seed: int) -> dict[str, list[Any]]:
        counts = shiftpoint.simulate.sir(
            self.curves, beta=self.beta, gamma=self.gamma, initial=self.initial, steps=n, rng=seed
        )
        places = {
            "curve": [curve for curve in range(self.curves) for _ in range(n)],
            "day": list(range(n)) * self.curves,
        }
        return places | dict(zip("SIR", counts.reshape(-1, 3).T.tolist(), strict=True))
