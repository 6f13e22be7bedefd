"""Arithmetic on a scenario with no simulation: what arrives, what each phase is asked for and what it could do.

Functions of a `moment` take a time or an array of times.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from etlviz import pacing
from etlviz.engine.demand import records_per_input, top_rate
from etlviz.engine.estimate import Array
from etlviz.scenario import Background, Pipeline, Pool, Scenario, wiring

_MOST_MOMENTS = 512


def _step_value(steps: tuple[tuple[float, float], ...], moment: Any) -> Any:
    if len(steps) == 1:
        return steps[0][1] + np.zeros_like(moment, dtype=float)
    times, values = np.array(steps, dtype=float).T
    return values[np.searchsorted(times, moment, side="right") - 1]


def arrival_rate(pool: Pool, moment: Any) -> Any:
    return _step_value(pool.rate_steps, np.mod(moment, pool.repeat) if pool.repeat else moment)


def arrivals(scenario: Scenario, moment: Any) -> dict[str, Any]:
    return {name: arrival_rate(scenario.pools[name], moment) for name in scenario.sources}


def has_peak(scenario: Scenario) -> bool:
    return any(len(pool.rate_steps) > 1 for pool in scenario.pools.values())


def is_slowed(background: Background, moment: Any) -> Any:
    starts, ends = np.sort(np.array(background.windows), axis=0).T
    return np.searchsorted(starts, moment, side="right") > np.searchsorted(ends, moment, side="right")


def speed(background: Background | None, moment: Any) -> Any:
    """The share of its usual speed that other work leaves; for random spells, on average."""
    if background is None:
        return 1.0
    if background.every and background.lasts:
        return (background.every + background.lasts / background.factor) / (background.every + background.lasts)
    return np.where(is_slowed(background, moment), 1 / background.factor, 1.0)


def availability(line: Pipeline) -> float:
    failures = line.failures
    return 1 - (failures.mttr / (failures.mtbf + failures.mttr)) ** line.replicas if failures else 1.0


def competing_pools(scenario: Scenario) -> set[str]:
    """The pools from which several pipelines take whatever they can."""
    readers = Counter(line.source for line in scenario.pipelines.values())
    return {name for name, count in readers.items() if count > 1 and scenario.pools[name].split == "compete"}


def output_shares(scenario: Scenario, pool: Pool, outputs: list[str], taken: Mapping[str, float] | None) -> list[float]:
    if pool.split == "copy" or len(outputs) == 1:
        return [1.0] * len(outputs)
    if pool.split == "route":
        weights = [scenario.pipelines[name].share or 0.0 for name in outputs]
    elif taken and any(taken[name] for name in outputs):
        weights = [taken[name] for name in outputs]
    else:
        weights = [top_rate(scenario.pipelines[name]) for name in outputs]
    total = sum(weights)
    return [weight / total if total else 1 / len(outputs) for weight in weights]


def phase_rates(
    scenario: Scenario, source_rates: Mapping[str, Any], taken: Mapping[str, float] | None = None
) -> dict[str, Any]:
    """Records/s through each phase with nothing in the way, in the scenario's order.

    Competing pipelines divide a pool as they were seen to in `taken`, or else by their capacities.
    """
    wires = wiring(scenario)
    offered: dict[str, Any] = {}
    for name in wires.order:
        pacing.give_way()
        pool = scenario.pools[name]
        inputs = [line for line in wires.inputs[name] if pool.merge != "lookup" or line == pool.main]
        loaded = [offered[line] * scenario.pipelines[line].selectivity for line in inputs]
        joined = np.min(np.broadcast_arrays(*loaded), axis=0) if pool.merge == "join" and loaded else sum(loaded)
        entering = joined + source_rates.get(name, 0.0)
        outputs = wires.outputs[name]
        for line, share in zip(outputs, output_shares(scenario, pool, outputs, taken), strict=True):
            offered[line] = entering * share
    return {
        f"{name}.{kind}": offered[name] * each
        for name, line in scenario.pipelines.items()
        for kind, each in records_per_input(line).items()
    }


def uneven_joins(steady: Scenario) -> list[str]:
    """The joins whose inputs arrive at different rates, so that the surplus can never be matched."""
    if not (joins := [name for name, pool in steady.pools.items() if pool.merge == "join"]):
        return []
    rates, inputs = phase_rates(steady, arrivals(steady, 0.0)), wiring(steady).inputs
    loaded = {
        name: rates[f"{name}.{next(iter(line.phases))}"] * line.selectivity for name, line in steady.pipelines.items()
    }
    flows = {name: [loaded[line] for line in inputs[name]] for name in joins}
    return [name for name, each in flows.items() if each and 0 < min(each) < 0.999 * max(each)]


def static_loads(scenario: Scenario, moments: Array) -> dict[str, Array]:
    """Demand over capacity at each moment, for every phase and shared limit, blocking left out. Paused is 0."""
    demand = phase_rates(scenario, arrivals(scenario, moments))
    loads, threads_needed = {}, {}
    for name, phase in scenario.phases.items():
        pacing.give_way()
        threads, pace = _step_value(phase.thread_steps, moments), speed(phase.background, moments)
        capacity = phase.capacity(threads) * pace * availability(scenario.pipelines[name.rpartition(".")[0]])
        loads[name] = np.divide(demand[name], capacity, out=np.zeros_like(capacity), where=capacity > 0)
        threads_needed[name] = demand[name] * phase.mean_time(np.clip(threads, 1, phase.partitions)) / pace
    for name, limit in scenario.limits.items():
        used = sum((demand if limit.rate else threads_needed)[member] for member in limit.phases)
        allowed = (limit.rate or limit.threads or 0) * speed(limit.background, moments)
        loads[name] = np.zeros_like(moments) + used / allowed
    return loads


def changes(scenario: Scenario, end: float) -> Array:
    """The times before `end` at which a schedule takes a step, 0 included. A repeating one counts once."""
    phases = scenario.phases.values()
    loads = [phase.background for phase in phases] + [limit.background for limit in scenario.limits.values()]
    windows = [line.outages for line in scenario.pipelines.values()] + [load.windows for load in loads if load]
    schedules = [pool.rate_steps for pool in scenario.pools.values()] + [phase.thread_steps for phase in phases]
    steps = [time for schedule in schedules for time, _ in schedule]
    times = np.unique([0.0, *steps, *(time for pairs in windows for pair in pairs for time in pair)])
    return times[times < end]


def tightest_moment(scenario: Scenario, end: float) -> float:
    """When arrivals come closest to some capacity, or exceed it most."""
    moments = changes(scenario, end)
    if len(moments) == 1:
        return 0.0
    if len(moments) > _MOST_MOMENTS:
        busiest = np.argsort(sum(arrivals(scenario, moments).values()))[-_MOST_MOMENTS // 2 :]
        moments = np.union1d(moments[busiest], moments[:: 2 * len(moments) // _MOST_MOMENTS])
    return float(moments[np.max(list(static_loads(scenario, moments).values()), axis=0).argmax()])


def transit_time(scenario: Scenario) -> float:
    """Seconds of work on the slowest path from a source to a target, a whole batch counting as one piece."""
    wires = wiring(scenario)
    reached = dict.fromkeys(scenario.pools, 0.0)
    for name in wires.order:
        pacing.give_way()
        for line in (scenario.pipelines[output] for output in wires.outputs[name]):
            work = sum(
                float(phase.mean_time(phase.working(phase.most_threads) or 1))
                * (phase.batch.size if phase.batch else 1)
                for phase in line.phases.values()
            )
            reached[line.target] = max(reached[line.target], reached[name] + work)
    return max(reached.values())
