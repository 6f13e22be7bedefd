"""Latency, queues and blocking while no backlog stands. They come from chance, so they take a record-level run."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from etlviz.engine import demand
from etlviz.engine.estimate import Array, band
from etlviz.engine.flow import probes
from etlviz.engine.flow.calendar import Calendar
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.speeds import Steps
from etlviz.scenario import Goal, Limit, Pool, Scenario

EVENTS = 240_000
REPLICATIONS = 4
MOST_STAGES = 64  # a short run of a larger chain follows too few records
NEARLY_FULL = 0.96  # a queue at this load takes longer to settle than a short run lasts
MOST_ERROR = 0.25


@dataclass(frozen=True)
class Calm:
    latency: Array  # mean, p50, p95, p99
    error: Array  # the relative half-width of each
    counts: Array  # by latency bin
    age: Array  # [pool]
    fresh_share: Array  # [pool]
    mean_queue: Array  # [pool]
    peak_queue: Array  # [pool]
    blocked: Array  # [phase] threads


class Moment(NamedTuple):
    """A chain held as it is at one time, with its finite backlogs gone."""

    pools: tuple[Pool, ...]
    lines: tuple[tuple[Steps, int, int, float | None], ...]
    limits: tuple[Limit, ...]
    freshness: float | None
    events: int


def moment(network: Network, calendar: Calendar, events: int) -> Moment:
    scenario, shape = calendar.scenario, network.shape
    numbers = {name: str(number) for number, name in enumerate(scenario.pipelines)}
    pools = tuple(
        Pool.model_construct(
            rate=rate or None,
            records="unlimited" if pool.records == "unlimited" else 0 if pool.is_source else None,
            capacity=pool.capacity,
            split=pool.split,
            merge=pool.merge,
            main=pool.main and numbers[pool.main],
        )
        for pool, rate in zip(scenario.pools.values(), calendar.arrivals, strict=True)
    )
    lines, names = [], []
    for number, (line, first, last) in enumerate(
        zip(scenario.pipelines.values(), network.first_stages, network.last_stages, strict=True)
    ):
        steps = tuple(map(calendar.step, range(shape.stages[first].phases.start, shape.stages[last].phases.stop)))
        lines.append((steps, shape.stages[first].source, shape.stages[last].target, line.share))
        names += [f"{number}.{step.kind}" for step in steps]
    limits = tuple(
        Limit.model_construct(
            phases=tuple(names[phase] for phase in shared.phases), rate=limit.rate and allowed, threads=limit.threads
        )
        for limit, shared, allowed in zip(scenario.limits.values(), shape.limits, calendar.allowed(), strict=True)
    )
    return Moment(pools, tuple(lines), limits, scenario.goal.freshness, events)


def _scenario(held: Moment) -> Scenario | None:
    pools = {str(number): pool for number, pool in enumerate(held.pools)}
    lines = {
        str(number): probes.pipeline(steps, str(source), str(target), share)
        for number, (steps, source, target, share) in enumerate(held.lines)
    }
    limits = {f"limit{number}": limit for number, limit in enumerate(held.limits)}
    pace = demand.expected_events(probes.piece(pools, lines, limits, 1e9)) / 1e9
    if not pace:  # only the last few records of a tight pool were moving
        return None
    passage = sum(step.time * step.lump for steps, *_ in held.lines for step in steps)
    gathering = max(step.lump for steps, *_ in held.lines for step in steps) * len(held.lines) / pace
    duration = max(held.events / REPLICATIONS / pace, probes.TURNOVERS * (passage + gathering))
    if duration * pace * REPLICATIONS > 4 * EVENTS:
        return None
    return probes.piece(pools, lines, limits, duration).model_copy(update={"goal": Goal(freshness=held.freshness)})


@lru_cache(maxsize=1_000)
def measure(held: Moment) -> Calm | None:
    """None where a short run cannot tell."""
    if (scenario := _scenario(held)) is None:
        return None
    (result,) = probes.run([scenario], REPLICATIONS)
    outcomes = result.outcomes
    latencies = np.array([list(vars(outcome.latency).values()) for outcome in outcomes])
    loads = np.mean([np.append(outcome.phases.busy, outcome.limits.load) for outcome in outcomes], axis=0)
    is_pushed = any(pool.records == "unlimited" for pool in held.pools)
    if np.isnan(latencies).any() or result.stalled or (loads.max() > NEARLY_FULL and not is_pushed):
        return None
    mean, _, high = band(latencies)
    if (error := high / mean - 1)[0] > MOST_ERROR:
        return None
    age, fresh, queue, peak = (
        np.array([getattr(outcome.pools, figure) for outcome in outcomes])
        for figure in ("age", "fresh_share", "mean_queue", "peak_queue")
    )
    counts = result.latency_counts.sum(axis=0)
    threads = [step.threads for steps, *_ in held.lines for step in steps]
    blocked = np.mean([outcome.phases.blocked for outcome in outcomes], axis=0) * threads
    pools = age.mean(axis=0), fresh.mean(axis=0), queue.mean(axis=0), peak.max(axis=0)
    return Calm(mean, error, counts, *pools, blocked)
