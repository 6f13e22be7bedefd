"""Each pipeline's thread settings from the slowest to the fastest, with their capacities by the flow engine."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from etlviz import pacing
from etlviz.analysis.autoscaling.feeds import Feed
from etlviz.analysis.autoscaling.fleet import Allowed, Counts
from etlviz.analysis.plan.sizer import Sizer
from etlviz.engine import flow
from etlviz.engine.estimate import Array
from etlviz.scenario import Scenario

_RATES_TRIED = 400


@dataclass(frozen=True)
class Ladder:
    """No rung has fewer threads in any phase than the one below it."""

    threads: NDArray[np.int_]  # [rung, phase]
    capacity: Array  # records/s into the pipeline, with blocking
    cost: Array  # threads to pay for
    bargains: NDArray[np.int_]  # the rungs that no mix of two others beats

    def rung_of(self, threads: Counts) -> int:
        """The highest rung that these threads cover."""
        return max(int((self.threads <= threads).all(axis=1).sum()) - 1, 0)


def _lower_hull(x: list[float], y: list[float]) -> list[int]:
    hull: list[int] = []
    for new in range(len(x)):
        while len(hull) > 1:
            a, b = hull[-2:]
            if (y[b] - y[a]) * (x[new] - x[a]) <= (y[new] - y[a]) * (x[b] - x[a]) * (1 + 1e-9):
                break
            hull.pop()
        hull.append(new)
    return hull


def _quota(scenario: Scenario, feed: Feed) -> float:
    names = (f"{feed.name}.{kind}" for kind in scenario.pipelines[feed.name].phases)
    loads = dict(zip(names, feed.loads, strict=True))
    uses = ((limit.rate, sum(loads.get(name, 0) for name in limit.phases)) for limit in scenario.limits.values())
    return min((rate / use for rate, use in uses if rate and use), default=np.inf)


def ladders(scenario: Scenario, feeds: list[Feed], allowed: Allowed) -> list[Ladder]:
    threads = np.tile(allowed.fewest, (_RATES_TRIED + 1, 1))
    place = {name: index for index, name in enumerate(scenario.pipelines)}
    with pacing.turn():
        slowest = flow.capacities(scenario, np.ones(len(allowed.most)))
    for feed in feeds:
        with pacing.turn():
            sizer = Sizer(scenario, feed.name, allowed.ceilings)
            sized = sizer.size(np.geomspace(0.5 * slowest[place[feed.name]], sizer.top, _RATES_TRIED))[0]
            threads[1:, feed.phases] = np.maximum(np.maximum.accumulate(sized), allowed.fewest[feed.phases])
    with pacing.turn():
        capacities = flow.capacities(scenario, threads)
    found = []
    for feed in feeds:
        capacity = np.minimum(capacities[:, place[feed.name]], _quota(scenario, feed))
        is_faster = np.append(True, capacity[1:] > np.maximum.accumulate(capacity)[:-1] * (1 + 1e-6))
        rungs, capacity = threads[is_faster, feed.phases], capacity[is_faster]
        cost = (rungs @ allowed.replicas[feed.phases]).astype(float)
        found.append(Ladder(rungs, capacity, cost, np.array(_lower_hull(capacity.tolist(), cost.tolist()))))
    return found
