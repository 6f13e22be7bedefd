"""Backlogs under many thread plans at once, for a controller that looks ahead."""

import numpy as np
from numpy.typing import ArrayLike

from etlviz.engine.demand import records_per_input
from etlviz.engine.estimate import Array
from etlviz.engine.flow.blocking import Server, blocked_capacity
from etlviz.engine.flow.buffers import Buffers
from etlviz.engine.flow.calendar import thread_ceilings
from etlviz.engine.flow.network import network_of
from etlviz.engine.flow.rates import Conditions, Solver, even_weights
from etlviz.engine.flow.settings import gains, limit_costs
from etlviz.engine.flow.shape import shape_of
from etlviz.engine.flow.steps import variance
from etlviz.scenario import Scenario


class Forecaster:
    """It makes no record-level runs: blocking goes by formula. Gates count as open, and nothing fails or slows."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._phases = scenario, list(scenario.phases.values())
        self._network = network = network_of(shape_of(scenario))
        self._ceilings = np.array(thread_ceilings(scenario, network.shape))
        self._variances = [variance(phase, phase.working(phase.most_threads)) for phase in self._phases]
        self._gain = np.array(gains(network, scenario))[:, None]
        self._loads = np.array([n for line in scenario.pipelines.values() for n in records_per_input(line).values()])
        stage_loads = self._loads[network.first_phases][network.phases.of]
        self._passage = np.divide(self._loads, stage_loads, out=np.ones_like(self._loads), where=stage_loads > 0)
        self._allowed = np.array([limit.rate or limit.threads for limit in scenario.limits.values()], float)[:, None]

    def _speed(self, working: Array, phases: range, loads: Array) -> Array:
        row = [
            Server(
                self._phases[i].capacity(working[..., i]) / loads[i],
                working[..., i],
                self._variances[i],
                self._phases[i].queue,
            )
            for i in phases
            if loads[i]
        ]
        return blocked_capacity(row)

    def capacities(self, threads: ArrayLike) -> Array:
        """Records per second into each pipeline alone, [..., pipeline], for threads [..., phase]."""
        network, stages = self._network, self._network.shape.stages
        working = np.minimum(np.asarray(threads, dtype=float), self._ceilings)
        spans = zip(network.first_stages, network.last_stages, strict=True)
        rows = [range(stages[first].phases.start, stages[last].phases.stop) for first, last in spans]
        return np.stack([self._speed(working, phases, self._loads) for phases in rows], axis=-1)

    def backlogs(self, waiting: ArrayLike, arrivals: ArrayLike, plans: ArrayLike, interval: float) -> Array:
        """Each pool's queue at the end of each step, as [plan, step, pool].

        `waiting` [pipeline] is the backlog in front of each pipeline now, `arrivals` [step, pool] is in records per
        second, `plans` [plan, step, phase] gives threads, and a step lasts `interval` seconds.
        """
        network, pools = self._network, self._network.shape.pools
        working = np.minimum(np.asarray(plans, dtype=float), self._ceilings)
        count, steps, _ = working.shape
        speeds = np.stack([self._speed(working, stage.phases, self._passage) for stage in network.shape.stages])
        times = np.stack([phase.mean_time(working[..., i]) for i, phase in enumerate(self._phases)])
        inflows = np.zeros((steps, len(network.shape.nodes), 1))
        inflows[:, :pools, 0] = arrivals
        buffers = Buffers(network, [self._scenario])
        buffers.level = np.zeros((network.buffer_count, count))
        buffers.level[network.readers.of[network.first_stages]] = np.asarray(waiting, dtype=float)[:, None]
        even = even_weights(network, self._gain.repeat(count, axis=1))
        solver, queues = Solver(network, count), np.empty((count, steps, pools))
        with np.errstate(all="ignore"):
            for step in range(steps):
                cost, weight = limit_costs(network, self._passage[:, None], times[:, :, step])
                left = np.full(count, float(interval))
                while left.any():
                    given = Conditions(
                        speeds[:, :, step], self._gain, inflows[step], buffers.share, buffers.waiting, buffers.full(),
                        cost, self._allowed, *even, weight,
                    )  # fmt: skip
                    slope = buffers.slopes(solver.solve(given), self._gain)
                    seconds = np.minimum(buffers.time_to_bound(slope), left)
                    buffers.advance(slope, seconds)
                    left -= seconds
                queues[:, step] = buffers.queues()[:pools].T
        return queues
