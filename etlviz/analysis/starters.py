"""Sensible first values for failures, deadlines, tracers and races, scaled to the chain's own run."""

from itertools import permutations
from typing import Any

import numpy as np

from etlviz.analysis.reliability import can_be_done
from etlviz.analysis.rounds import copying
from etlviz.analysis.tracers import followed_share
from etlviz.engine import Result, demand
from etlviz.scenario import Path, Scenario, bounds, pool_graph
from etlviz.scenario.rounding import round_span

Changes = dict[Path, Any]

TRACERS = 300
_PAIRS_AMONG = 30


def _length(result: Result) -> float:
    return result.totals.end_time.mean or 1.0


def failures(result: Result, pipeline: str) -> Changes:
    """About one failure in two batches, which starts the pipeline again, or two in a stream's run."""
    scenario, length = result.scenario, _length(result)
    mtbf = length * (2 if scenario.is_finite else 0.5)
    changes: Changes = {
        ("pipelines", pipeline, "failures"): {"mtbf": round_span(mtbf, 1), "mttr": round_span(length / 20, 1)}
    }
    return changes | ({("pipelines", pipeline, "resume"): "restart"} if scenario.is_finite else {}) | goal(result)


def goal(result: Result) -> Changes:
    """A deadline or a freshness target with half as much again to spare, unless there is one."""
    scenario = result.scenario
    if scenario.goal.freshness or (scenario.goal.finish_by and can_be_done(scenario)):
        return {}
    if scenario.is_finite:
        return {("goal", "finish_by"): round_span(1.5 * _length(result))}
    usual = np.nan_to_num(result.latency.p95.mean)
    return {("goal", "freshness"): round_span(max(1.5 * usual, _length(result) / 40))}


def tracing(result: Result) -> Changes:
    """Some hundreds of tracers, and a window of several of the gaps between them at the quietest target."""
    scenario, share = result.scenario, followed_share(result.scenario)
    records = share * sum(result.pools[name].entered.mean for name in scenario.sources)
    every = max(int(float(f"{records / TRACERS:.1g}")), 1)
    tracers = max(min(result.pools[name].entered.mean for name in scenario.targets) / every, 1)
    gap = _length(result) / max(tracers, TRACERS / share / 20)
    return {("tracing",): {"every": every, "silence": round_span(5 * gap, 1)}}


def cores(scenario: Scenario) -> Changes:
    """One machine that is just big enough for one copy of the chain."""
    threads = min(max(sum(phase.most_threads for phase in scenario.phases.values()), 1), bounds.THREADS)
    return {("limits", "cores"): {"phases": list(scenario.phases), "threads": threads}}


def races(result: Result) -> Changes | None:
    """The busiest pipeline as the child, and one that owes it nothing as the parent; None if there are not two."""
    scenario = result.scenario
    if any(pool.records == "unlimited" for pool in scenario.pools.values()):
        return None
    records = demand.expected_records(scenario)
    names = sorted(scenario.pipelines, key=lambda name: -records[name])[:_PAIRS_AMONG]
    graph = pool_graph(scenario)
    copies = {name: set(copying(graph, scenario, name)) for name in names}
    sources = {name: {scenario.pipelines[each].source for each in own} for name, own in copies.items()}
    for child, parent in permutations(names, 2):
        if not sources[child] & sources[parent]:
            is_ordered = any(scenario.pipelines[name].after for name in copies[child] | copies[parent])
            every = round_span(4 * _length(result), 1) if scenario.is_finite else round_span(_length(result), 1)
            found = {"child": child, "parent": parent, "every": every, "parent_age": round_span(every / 12, 1)}
            return {("races",): found | ({} if is_ordered else {"first": "child"})}
    return None
