"""How long records wait in backlogs, read from the cumulative curves.

Pools are first in, first out, so the n-th record out is the n-th that came in. Evenly spaced records are followed
from node to node.
"""

from dataclasses import dataclass

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow import turns
from etlviz.engine.flow.groups import Indices
from etlviz.engine.flow.ledger import Entries
from etlviz.engine.flow.network import Network

GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Journeys:
    """Sample records as they reach targets."""

    target: Indices
    moment: Array
    records: Array  # that each stands for
    wait: Array  # in backlogs
    transit: Array  # the mean time in threads' hands along its path
    overdue: float  # records still waiting at the end that are already too old


@dataclass(frozen=True)
class Course:
    """One lane's run."""

    history: Entries
    gain: Array  # [stage]
    transit: Array  # [stage]
    share: Array  # [backlog]
    initial: Array  # [node]
    opening: Array  # [node] when its lookup's reference data has loaded
    freshness: float


class _Walk:
    def __init__(self, network: Network, course: Course) -> None:
        self.network, self.course, self.times = network, course, course.history.time
        self.count = 2048 if len(network.shape.stages) <= 64 else 256
        self.spots = (np.arange(self.count) + 0.5) / self.count
        self.scatter = np.arange(1, self.count + 1) * GOLDEN % 1
        self.leaving = np.zeros((2, len(network.shape.stages), self.count))  # wait and transit
        self.overdue = 0.0

    def _sample(self, places: Array, total: Array | float) -> Indices:
        return (places * (self.count / np.maximum(total, 1e-300))).astype(np.intp).clip(0, self.count - 1)

    def entering(self, node: int, entered: Array) -> tuple[Array, Array]:
        """When this node's samples enter it, and their wait and transit so far."""
        network, history = self.network, self.course.history
        places = self.spots * entered[-1]
        moments = np.interp(places, entered, self.times)
        inputs = [stage for stage in network.inputs[node] if network.passes[stage, 0]]
        if not inputs:
            return moments, np.zeros((2, self.count))
        loaded = history.taken[inputs] * self.course.gain[inputs, None]
        if network.shape.nodes[node].joins:
            ages = np.zeros((2, self.count))
            for stage, own in zip(inputs, loaded, strict=True):
                so_far = self.leaving[:, stage, self._sample(places, own[-1])]
                so_far[0] += moments - np.interp(places, own, self.times)
                ages = np.maximum(ages, so_far)
            return moments, ages
        if len(inputs) == 1 and loaded[0, -1] >= entered[-1] * (1 - 1e-9):
            return moments, self.leaving[:, inputs[0]]
        after = np.searchsorted(entered, places).clip(1, len(entered) - 1)
        gained, parts = entered[after] - entered[after - 1], loaded[:, after] - loaded[:, after - 1]
        chosen = (parts.cumsum(axis=0) < self.scatter * gained).sum(axis=0)
        is_own = (chosen == len(inputs)) | (places < entered[0])
        chosen = np.minimum(chosen, len(inputs) - 1)
        inside = (places - entered[after - 1]) / np.maximum(gained, 1e-300)
        own_places = loaded[chosen, after - 1] + inside.clip(0, 1) * parts[chosen, np.arange(self.count)]
        return moments, self.leaving[:, np.take(inputs, chosen), self._sample(own_places, loaded[chosen, -1])] * ~is_own

    def pass_through(self, node: int, entered: Array, moments: Array, ages: Array) -> None:
        network, course, history = self.network, self.course, self.course.history
        counted = set()
        for stage in network.outputs[node]:
            buffer, taken = network.readers.of[stage], history.taken[stage]
            level, share = history.level[buffer], course.share[buffer]
            if entered[-1] and share:
                left = entered - level / share
                taken_at = np.interp(self.spots * taken[-1], taken, self.times)
                places = np.interp(taken_at, self.times, left)
                self.leaving[:, stage] = ages[:, self._sample(places, entered[-1])]
                if level.any():
                    waited = taken_at - np.interp(places, entered, self.times)
                    self.leaving[0, stage] += np.maximum(waited, 0)
                if level[-1] and buffer not in counted:
                    counted.add(buffer)
                    still_here = left[-1] + self.spots * (entered[-1] - left[-1])
                    so_far = self.times[-1] - np.interp(still_here, entered, self.times)
                    so_far += ages[0, self._sample(still_here, entered[-1])]
                    self.overdue += level[-1] * np.mean(so_far > course.freshness)
            self.leaving[1, stage] += course.transit[stage]


def journeys(network: Network, course: Course) -> Journeys:
    walk, arrived = _Walk(network, course), []
    for node in network.order:
        turns.pass_if_due()
        entered = course.history.entered[node] + course.initial[node]
        moments, ages = walk.entering(node, entered)
        if network.outputs[node]:
            walk.pass_through(node, entered, moments, ages)
        else:
            let_in = np.maximum(moments, min(course.opening[node], walk.times[-1]))
            records = np.full(walk.count, entered[-1] / walk.count * (course.opening[node] <= walk.times[-1]))
            arrived.append((np.full(walk.count, node), let_in, records, ages[0] + let_in - moments, ages[1]))
    target, moment, records, wait, transit = map(np.concatenate, zip(*arrived, strict=True))
    return Journeys(target, moment, records, wait, transit, walk.overdue)
