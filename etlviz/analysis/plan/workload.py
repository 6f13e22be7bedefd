"""What a chain is given to do, whatever its threads."""

import math
from collections.abc import Mapping
from typing import Literal

from etlviz.analysis.rates import competing_pools, phase_rates
from etlviz.analysis.whatif import frozen_at, with_threads
from etlviz.engine.demand import arrivals_by
from etlviz.scenario import Pool, Scenario, wiring

Kind = Literal["batch", "stream", "unlimited"]
Threads = tuple[int, ...]  # one count for each phase, in the scenario's order


def kind_of(scenario: Scenario) -> Kind:
    pools = scenario.pools.values()
    if any(pool.records == "unlimited" for pool in pools):
        return "unlimited"
    last_arrival = max(pool.rate_steps[-1][0] for pool in pools)
    return "batch" if scenario.is_finite and last_arrival < (scenario.duration or math.inf) else "stream"


def present(scenario: Scenario) -> Threads:
    return tuple(phase.most_threads for phase in scenario.phases.values())


def prices(scenario: Scenario) -> Threads:
    """How many threads are paid for when each phase gets one."""
    return tuple(line.replicas for line in scenario.pipelines.values() for _ in line.phases)


def cost(threads: Threads, prices: Threads) -> int:
    return sum(count * price for count, price in zip(threads, prices, strict=True))


def named(scenario: Scenario, threads: Threads) -> dict[str, int]:
    return dict(zip(scenario.phases, threads, strict=True))


def staffed(scenario: Scenario, threads: Threads) -> Scenario:
    return with_threads(scenario, named(scenario, threads))


def working(scenario: Scenario) -> Scenario:
    """The chain with one steady count on every phase: its highest, and at least 1."""
    return staffed(scenario, tuple(max(count, 1) for count in present(scenario)))


def batch_sizes(scenario: Scenario) -> dict[str, float]:
    """All the records that each source of a batch ever has."""
    pools = scenario.pools
    return {name: pools[name].backlog + arrivals_by(pools[name], math.inf) for name in scenario.sources}


def ceilings(scenario: Scenario) -> dict[str, int]:
    """The most threads that each phase could use. In a batch, that is no more than it has records."""
    most = {name: scenario.thread_ceiling(name) for name in scenario.phases}
    if kind_of(scenario) != "batch" or competing_pools(scenario):
        return most
    records = phase_rates(scenario, batch_sizes(scenario))
    return {name: min(count, max(math.ceil(records[name]), 1)) for name, count in most.items()}


def mean_supply(scenario: Scenario) -> dict[str, float]:
    """Records/s that each source can supply after the warm-up, its backlog included."""
    assert scenario.duration
    start, end = scenario.warmup_time, scenario.duration

    def supply(pool: Pool) -> float:
        if pool.records == "unlimited":
            return math.inf
        return (pool.backlog + arrivals_by(pool, end) - arrivals_by(pool, start)) / (end - start)

    return {name: supply(scenario.pools[name]) for name in scenario.sources}


def long_run(scenario: Scenario) -> Scenario:
    """A stream at the steady rates that it has to take if its backlog is not to grow for good."""
    assert scenario.duration
    if not scenario.varies_with_time:
        return scenario
    steady = frozen_at(scenario, scenario.duration * (1 - 1e-9))
    pools = dict(steady.pools)
    for name, pool in scenario.pools.items():
        if pool.repeat:
            pools[name] = pools[name].model_copy(update={"rate": arrivals_by(pool, pool.repeat) / pool.repeat})
    return steady.model_copy(update={"pools": pools})


def taken(scenario: Scenario, supply: Mapping[str, float]) -> dict[str, float]:
    """What each pipeline takes of this supply with nothing in the way."""
    through = phase_rates(scenario, supply)
    return {name: float(through[f"{name}.{next(iter(line.phases))}"]) for name, line in scenario.pipelines.items()}


def counted_inputs(scenario: Scenario, pool: str, inputs: list[str]) -> list[str]:
    """The inputs whose records go on: a lookup keeps the others as reference data."""
    main = scenario.pools[pool].main
    return [line for line in inputs if scenario.pools[pool].merge != "lookup" or line == main]


def entering(scenario: Scenario, supply: Mapping[str, float]) -> dict[str, float]:
    """What the pipelines bring to each pool of this supply, after matching."""
    flows, inputs, found = taken(scenario, supply), wiring(scenario).inputs, {}
    for name, pool in scenario.pools.items():
        each = [
            flows[line] * scenario.pipelines[line].selectivity for line in counted_inputs(scenario, name, inputs[name])
        ]
        found[name] = min(each, default=0.0) if pool.merge == "join" else sum(each)
    return found


def delivered(scenario: Scenario, supply: Mapping[str, float]) -> float:
    """What reaches the targets of this supply."""
    pools = entering(scenario, supply)
    return sum(pools[name] for name in scenario.targets)
