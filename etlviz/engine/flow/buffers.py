"""The records that wait, and when a buffer will next be empty or full."""

from collections.abc import Sequence

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow.groups import Flags
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.rates import Rates
from etlviz.engine.flow.settings import by_lane
from etlviz.scenario import Scenario

ROUNDING = 1e-8


def _shares(network: Network, scenario: Scenario) -> list[float]:
    shape, lines = network.shape, list(scenario.pipelines.values())
    shares = [1.0] * len(network.backlogs)
    for node, outputs in zip(shape.nodes, network.outputs, strict=True):
        if node.split == "route":
            given = [lines[shape.stages[stage].pipeline].share or 0.0 for stage in outputs]
            total = sum(given)
            for stage, share in zip(outputs, given, strict=True):
                shares[network.readers.of[stage]] = share / total
    return shares


def capacities(network: Network, scenario: Scenario) -> list[float]:
    phases = list(scenario.phases.values())
    queues = [phases[network.first_phases[outputs[0]]].queue for outputs in network.outputs[network.shape.pools :]]
    return [pool.capacity or np.inf for pool in scenario.pools.values()] + queues


class Buffers:
    """Rows are the network's backlogs, then each join input's unmatched records."""

    def __init__(self, network: Network, scenarios: Sequence[Scenario]) -> None:
        self._network, self._split = network, len(network.backlogs)
        queues = [0] * (len(network.shape.nodes) - network.shape.pools)
        pools = [list(scenario.pools.values()) for scenario in scenarios]
        self.share = by_lane(_shares(network, scenario) for scenario in scenarios)
        self.capacity = by_lane(capacities(network, scenario) for scenario in scenarios)
        self.initial = by_lane([pool.backlog for pool in own] + queues for own in pools)
        self.level = np.zeros((network.buffer_count, len(scenarios)))
        self.level[: self._split] = network.backlogs.spread(self.initial) * self.share
        self.unlimited = np.zeros(self.level.shape, bool)
        endless = by_lane([pool.records == "unlimited" for pool in own] + queues for own in pools)
        self.unlimited[: self._split] = network.backlogs.spread(endless) > 0
        self._brim = self.capacity[network.gauge_node]

    @property
    def waiting(self) -> Flags:
        return (self.level > 0) | self.unlimited

    @property
    def unmatched(self) -> Array:
        return self.level[self._split :]

    def _gauges(self, values: Array) -> Array:
        network = self._network
        readings = values[network.gauge_backlog]
        readings[network.join_gauges] += values[network.gauge_unmatched]
        return readings

    def full(self, closed_joins: Flags) -> Flags:
        """A join that has closed takes whatever comes, and drops it."""
        full = self._gauges(self.level) >= self._brim * (1 - ROUNDING)
        return full & ~closed_joins[self._network.gauge_node]

    def queues(self) -> Array:
        """Each node's longest backlog plus its longest unmatched input."""
        longest = self._network.backlogs.max(self.level[: self._split])
        return longest + self._network.unmatched.max(self.unmatched) if len(self._network.joining) else longest

    def slopes(self, rates: Rates, gain: Array, closed_joins: Flags) -> Array:
        network = self._network
        coming, going = network.backlogs.spread(rates.inflow) * self.share, network.readers.sum(rates.rate)
        if len(network.joining):
            loaded = (rates.rate * gain)[network.joining] * ~network.unmatched.spread(closed_joins)
            coming = np.concatenate([coming, loaded])
            going = np.concatenate([going, network.unmatched.spread(rates.inflow)])
        slope = coming - going
        slope[(np.abs(slope) <= ROUNDING * going) | ((slope < 0) & (self.level == 0)) | self.unlimited] = 0
        return slope

    def time_to_bound(self, slope: Array) -> Array:
        wait = np.where(slope < 0, self.level / -slope, np.inf).min(axis=0)
        if len(self._brim):
            rise, gap = self._gauges(slope), self._brim - self._gauges(self.level)
            filling = (rise > 0) & (gap > ROUNDING * self._brim)
            wait = np.minimum(wait, np.where(filling, gap / rise, np.inf).min(axis=0))
        return wait

    def advance(self, slope: Array, seconds: Array) -> None:
        change = slope * seconds
        self.level += change
        self.level[self.level <= -ROUNDING * change] = 0
