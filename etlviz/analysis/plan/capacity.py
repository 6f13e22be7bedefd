"""How much a chain can pass: one measure for the frontier and for the worth of a thread."""

from dataclasses import dataclass

import numpy as np

from etlviz.analysis import sizing
from etlviz.analysis.plan import workload
from etlviz.analysis.plan.workload import Threads
from etlviz.analysis.rates import arrivals
from etlviz.analysis.sustainable import sustainable
from etlviz.analysis.whatif import lasting
from etlviz.engine import EngineName, Estimate, run
from etlviz.engine.flow.errors import RATES_AND_TIMES
from etlviz.scenario import Scenario

_REPLICATIONS = 4


@dataclass(frozen=True)
class Capacity:
    """Every plan sees the same random numbers, so values can be compared one by one."""

    total_threads: int
    throughput: Estimate  # for a stream that keeps up, what it would pass if as much arrived as it can take
    finish_time: Estimate | None = None


def lasting_throughput(scenario: Scenario) -> float:
    """What reaches the targets of a stream in the long run, if it keeps up."""
    return workload.delivered(scenario, arrivals(workload.long_run(scenario), 0.0))


def _of_a_stream(scenario: Scenario, engine: EngineName, offered: float) -> Estimate:
    steady = workload.long_run(scenario)
    count = 1 if engine == "flow" and not sizing.spells(steady) else _REPLICATIONS
    limits = [
        sustainable(steady.model_copy(update={"seed": steady.seed + k}), engine, sizing.GLANCE) for k in range(count)
    ]
    multiples = np.array([limit.multiple if limit else 0.0 for limit in limits])
    if multiples.mean() < 1:
        return run(sizing.resized(steady, engine, sizing.GLANCE), engine, count).throughput
    return Estimate(offered * multiples, RATES_AND_TIMES * offered * multiples.mean() if engine == "flow" else 0.0)


def capacity(scenario: Scenario, threads: Threads, engine: EngineName) -> Capacity:
    staffed, kind = workload.staffed(scenario, threads), workload.kind_of(scenario)
    if kind == "stream" and (offered := lasting_throughput(staffed)):
        return Capacity(staffed.total_threads, _of_a_stream(staffed, engine, offered))
    sized = lasting(staffed, None) if kind == "batch" else sizing.shortened(staffed, engine, sizing.CLOSE_LOOK)
    result = run(sized, engine, _REPLICATIONS)
    return Capacity(staffed.total_threads, result.throughput, result.finish_time)
