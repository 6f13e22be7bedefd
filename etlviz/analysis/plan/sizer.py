"""The threads that one pipeline needs for a rate, by formula."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from etlviz.analysis.rates import availability, speed
from etlviz.engine.demand import records_per_input
from etlviz.engine.estimate import Array
from etlviz.engine.flow.blocking import Server, blocked_capacity
from etlviz.engine.flow.steps import variance
from etlviz.scenario import Phase, Scenario, bounds

Counts = NDArray[np.int_]

# Every count up to a few hundred, then steps of 0.4%.
_COUNTS = np.unique(np.r_[1:256, np.geomspace(256, bounds.THREADS, 1500).round()]).astype(int)
_ALL_IT_CAN = 0.998  # a curve only ever nears its ceiling
_MOST_ADDITIONS = 40
_WORTH_ADDING = 1.0002


class Alone:
    """A phase that is never starved or blocked: the counts up to its best that each make it faster, and by how much."""

    def __init__(self, phase: Phase, ceiling: int) -> None:
        counts = np.append(_COUNTS[: np.searchsorted(_COUNTS, ceiling)], ceiling)
        capacity = phase.capacity(counts)
        is_faster = np.append(True, capacity[1:] > np.maximum.accumulate(capacity)[:-1])
        counts, capacity = counts[is_faster], capacity[is_faster]
        is_peak = capacity[-1] > phase.capacity(ceiling)
        last = len(counts) if is_peak else np.searchsorted(capacity, _ALL_IT_CAN * capacity[-1]) + 1
        self._phase, self.counts, self.capacity = phase, counts[:last], capacity[:last]
        self.top = float(self.capacity[-1])

    def fewest(self, rate: float) -> int:
        """The fewest threads that reach the rate or, if none do, the top."""
        wanted = min(rate, self.top) * (1 - 1e-9)
        place = int(np.searchsorted(self.capacity, wanted))
        between = np.arange(self.counts[place - 1] + 1 if place else 1, self.counts[place] + 1)
        return int(between[np.argmax(self._phase.capacity(between) >= wanted) if len(between) > 1 else 0])


class Sizer:
    """Rates are records/s into the pipeline. Failures and random background load count at their means."""

    def __init__(self, scenario: Scenario, name: str, ceilings: Mapping[str, int]) -> None:
        line = scenario.pipelines[name]
        self.replicas, self._phases = line.replicas, list(line.phases.values())
        self._counts, self._capacities = [], []
        for (kind, phase), load in zip(line.phases.items(), records_per_input(line).values(), strict=True):
            alone = Alone(phase, ceilings[f"{name}.{kind}"])
            slowed = speed(phase.background, 0.0) if phase.background and phase.background.every else 1.0
            self._counts.append(alone.counts)
            self._capacities.append(alone.capacity * slowed * availability(line) / max(load, 1e-12))
        self._variances = [variance(phase, 1) for phase in self._phases]
        self._last = np.array([len(counts) - 1 for counts in self._counts])
        self.top = float(min(capacity[-1] for capacity in self._capacities))

    def _capacity(self, places: Counts) -> Array:
        """With blocking, for places [..., phase] in the tables of counts."""
        return blocked_capacity(
            [
                Server(self._capacities[i][places[..., i]], self._counts[i][places[..., i]], spread, phase.queue)
                for i, (phase, spread) in enumerate(zip(self._phases, self._variances, strict=True))
            ]
        )

    def size(self, rates: ArrayLike) -> tuple[Counts, Array]:
        """Threads [rate, phase], and the capacity that they give: each phase alone, then more where they gain most."""
        wanted = np.minimum(rates, self.top) * (1 - 1e-9)
        places = np.stack([np.searchsorted(capacity, wanted) for capacity in self._capacities], axis=-1)
        reached, rows = self._capacity(places), np.arange(len(places))
        one_more = np.eye(len(self._phases), dtype=int)
        for _ in range(_MOST_ADDITIONS):
            if not (rows := rows[reached[rows] < wanted[rows]]).size:
                break
            options = np.minimum(places[rows, None] + one_more, self._last)
            capacity = self._capacity(options)
            added = self._threads(options).sum(axis=-1) - self._threads(places[rows]).sum(axis=-1)[:, None]
            best = np.arange(len(rows)), ((capacity - reached[rows, None]) / np.maximum(added, 1)).argmax(axis=1)
            gains = capacity[best] > _WORTH_ADDING * reached[rows]
            rows = rows[gains]
            places[rows], reached[rows] = options[best][gains], capacity[best][gains]
        return self._threads(places), reached

    def _threads(self, places: Counts) -> Counts:
        return np.stack([counts[places[..., i]] for i, counts in enumerate(self._counts)], axis=-1)

    def menu(self, step: float) -> tuple[Array, Array]:
        """Threads to pay for and the capacity that they buy, from one a phase to the top, `step` times apart."""
        least = float(self._capacity(np.zeros((1, len(self._phases)), dtype=int))[0])
        threads, capacity = self.size(
            np.append(least * step ** np.arange(np.log(self.top / least) / np.log(step)), self.top)
        )
        totals, first = np.unique(threads.sum(axis=1), return_index=True)
        return totals * float(self.replicas), capacity[first]
