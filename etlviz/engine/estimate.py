"""A figure over replications, with its 95% interval."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from etlviz.engine.lazy import lazy

Array = NDArray[np.float64]


def band(values: Array) -> tuple[Array, Array, Array]:
    """Mean, low and high by Student's t, over the first axis. One replication has no width."""
    count, mean = len(values), values.mean(axis=0)
    if count < 2:
        return mean, mean, mean
    half = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / math.sqrt(count)
    return mean, mean - half, mean + half


@dataclass(frozen=True, eq=False)
class Estimate:
    """One value for each replication; NaN where a replication has none. The interval stays within `possible`."""

    values: Array
    model_error: float = 0.0  # an approximating engine's own error, added to the half-width
    possible: tuple[float, float] = (0.0, math.inf)

    @lazy
    def _summary(self) -> tuple[float, float, float]:
        given = self.values[~np.isnan(self.values)]
        if not len(given):
            return math.nan, math.nan, math.nan
        mean, low, high = (float(part) for part in band(given))
        least, most = self.possible
        mean, low, high = (min(max(x, least), most) for x in (mean, low - self.model_error, high + self.model_error))
        return mean, low, high

    @property
    def mean(self) -> float:
        return self._summary[0]

    @property
    def low(self) -> float:
        return self._summary[1]

    @property
    def high(self) -> float:
        return self._summary[2]

    @property
    def known(self) -> bool:
        return not math.isnan(self.mean)

    def to_json(self) -> dict[str, float] | None:
        return {"mean": self.mean, "low": self.low, "high": self.high} if self.known else None
