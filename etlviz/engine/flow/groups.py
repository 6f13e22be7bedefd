"""Sums and extremes over groups of rows. Arrays in this package are [item, lane]; a lane is one run of one what-if."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etlviz.engine.estimate import Array

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def indices(values: Iterable[int]) -> Indices:
    return np.fromiter(values, dtype=np.intp)


def column(values: Iterable[Any], dtype: type = bool) -> Any:
    """One value for each item, the same in every lane."""
    return np.fromiter(values, dtype=dtype)[:, None]


class Groups:
    """Row i belongs to group `of[i]`. A group with no rows gives the operation's neutral value."""

    def __init__(self, of: Iterable[int], count: int) -> None:
        self.of = indices(of)
        self.count = count
        self._order = np.argsort(self.of, kind="stable")
        self._present, self._starts = np.unique(self.of[self._order], return_index=True)
        self._in_order = bool((np.diff(self.of) >= 0).all())

    def __len__(self) -> int:
        return len(self.of)

    def _reduce(self, operation: np.ufunc, rows: Any, neutral: float) -> Any:
        if not self._in_order:
            rows = rows.take(self._order, axis=0)
        if len(self._present) < len(self.of):
            rows = operation.reduceat(rows, self._starts, axis=0)
        if len(self._present) == self.count:
            return rows
        result = np.empty((self.count, rows.shape[1]), rows.dtype)
        result.fill(neutral)
        result[self._present] = rows
        return result

    def sum(self, rows: Array) -> Array:
        return self._reduce(np.add, rows, 0)

    def min(self, rows: Array) -> Array:
        return self._reduce(np.minimum, rows, np.inf)

    def max(self, rows: Array) -> Array:
        return self._reduce(np.maximum, rows, 0)

    def any(self, rows: Flags) -> Flags:
        return self._reduce(np.logical_or, rows, False)

    def spread(self, values: Any) -> Any:
        """Each row's own group's value."""
        return values.take(self.of, axis=0)
