"""Pipelines' capacities under many thread settings at once, for a controller that has no time for short runs."""

import numpy as np
from numpy.typing import ArrayLike

from etlviz.engine.demand import records_per_input
from etlviz.engine.estimate import Array
from etlviz.engine.flow.blocking import Server, blocked_capacity
from etlviz.engine.flow.calendar import thread_ceilings
from etlviz.engine.flow.shape import shape_of
from etlviz.engine.flow.steps import variance
from etlviz.scenario import Scenario


def capacities(scenario: Scenario, threads: ArrayLike) -> Array:
    """Records per second into each pipeline alone, [..., pipeline], for threads [..., phase]."""
    working = np.minimum(np.asarray(threads, dtype=float), thread_ceilings(scenario, shape_of(scenario)))
    by_phase, found = iter(np.moveaxis(working, -1, 0)), []
    for line in scenario.pipelines.values():
        servers = [
            Server(phase.capacity(count) / load, count, variance(phase, phase.working(phase.most_threads)), phase.queue)
            for phase, load, count in zip(
                line.phases.values(), records_per_input(line).values(), by_phase, strict=False
            )
            if load
        ]
        found.append(blocked_capacity(servers))
    return np.stack(found, axis=-1)
