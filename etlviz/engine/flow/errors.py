"""How far the flow engine's figures may be from the record engine's, as `benchmarks.flow_accuracy` measures it."""

import math
from collections.abc import Iterator
from itertools import pairwise

from etlviz.engine.estimate import Array
from etlviz.scenario import Pipeline, Scenario

RATES_AND_TIMES = 0.02
BACKLOGS = 0.05
BLOCKED = 0.3
LATENCY = 0.1
ROUGH = 5  # times as much, where a knot was too large or too slow for a short run

_FIGURES = {
    RATES_AND_TIMES: (
        "totals.throughput totals.finish_time totals.thread_hours pools.throughput pools.entered phases.throughput "
        "phases.busy phases.busy_time phases.handled pipelines.finish_time limits.load limits.used"
    ),
    BACKLOGS: "pools.mean_queue pools.peak_queue pools.final_queue totals.late_share totals.missing_share",
    BLOCKED: "phases.blocked",
    LATENCY: "latency.mean latency.p50 latency.p95 latency.p99 pools.age",
}


def model_errors(records: float, is_rough: bool, latency_errors: list[float]) -> dict[str, float]:
    """`records` is how many were loaded: a flow shows none of the chance in a count."""
    chance = min(2 / math.sqrt(records), 1) if records else 0
    errors = {
        name: error * (ROUGH if is_rough else 1) + chance for error, names in _FIGURES.items() for name in names.split()
    }
    for figure, error in zip(("mean", "p50", "p95", "p99"), latency_errors, strict=True):
        errors[f"latency.{figure}"] += error
    errors["pools.age"] += latency_errors[0]
    return errors


def _planned_stops(line: Pipeline) -> Iterator[tuple[float, float]]:
    yield from line.outages
    for phase in line.phases.values():
        yield from ((start, end) for (start, threads), (end, _) in pairwise(phase.thread_steps) if not threads)


def finish_jumps(scenario: Scenario, finish_times: Array) -> tuple[float, float]:
    """How much earlier and later the run may end, where a pipeline is so close to a planned stop that the engine's
    error decides whether it is caught."""
    earlier = later = 0.0
    for line, finish in zip(scenario.pipelines.values(), finish_times.tolist(), strict=True):
        for start, end in _planned_stops(line):
            if end <= finish <= end + RATES_AND_TIMES * start:
                earlier = max(earlier, end - start)
            elif finish <= start <= (1 + RATES_AND_TIMES) * finish:
                later = max(later, end - start)
    return earlier, later
