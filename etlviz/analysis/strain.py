"""How hard each phase and shared limit was pressed in a run, read from the result with no further simulation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from etlviz.engine import Result
from etlviz.engine.estimate import Array
from etlviz.scenario import Limit, Scenario

_LIMIT_FIRST = 1.01  # a full limit explains its busy members, not the other way round
_SATURATED = 0.9
_FULL = 0.98
_MOST_AT_ONE_TIME = 5
_STICKINESS = 0.05  # over time, a rival must be this much more strained to take over


@dataclass(frozen=True)
class Strain:
    """Means over replications. Arrays are [window, phase or limit]."""

    seconds: float  # the length of a window
    phases: Array  # 1: nothing but its own pipeline's speed holds it back, and it is the busiest there
    occupied: Array  # the share of the time that its threads hold a record
    handled: Array  # records/s
    growth: Array  # records/s by which the queue in front of it grows
    growing: Array  # whether that is more than chance
    limits: Array  # the share in use; 0 for one that its members cannot fill


@dataclass(frozen=True)
class Spell:
    start: float
    end: float
    name: str
    load: float


def columns(scenario: Scenario) -> dict[str, slice]:
    """Where each pipeline's phases are in an array of all phases."""
    found, start = {}, 0
    for name, line in scenario.pipelines.items():
        found[name] = slice(start, start := start + len(line.phases))
    return found


def _share(part: Array, whole: Array) -> Array:
    return np.minimum(np.divide(part, whole, out=np.zeros_like(part), where=whole > 0), 1)


def _most_at_once(result: Result) -> Array:
    """The threads of each phase that could ever work together, given partitions, skew and how few records it had."""
    phases = result.scenario.phases.values()
    handled = np.mean([outcome.phases.handled for outcome in result.outcomes], axis=0)
    pieces = np.ceil(handled / [phase.batch.size if phase.batch else 1 for phase in phases])
    lanes = [1 / phase.hot_share if phase.hot_share else phase.partitions or np.inf for phase in phases]
    return np.minimum(lanes, np.maximum(pieces, 1))


def _limit_sizes(scenario: Scenario) -> list[float]:
    phases = scenario.phases

    def size(limit: Limit) -> float:
        most = sum(phases[name].working(phases[name].most_threads) for name in limit.phases)
        return limit.rate or (limit.threads if limit.threads and limit.threads < most else np.inf)

    return [size(limit) for limit in scenario.limits.values()]


def strain(result: Result, since: float = 0.0, windows: int = 1) -> Strain:
    """Strain in equal windows from `since` to the end of the run. Several windows must divide the timeline evenly."""
    scenario, timeline = result.scenario, result.timeline
    first = min(round(since / timeline.times[1]), len(timeline.times) - 2)
    width = (len(timeline.times) - 1 - first) // windows
    seconds = float(width * timeline.times[1])

    def mean(values: Array) -> Array:
        return values[:, first + 1 :].mean(axis=0).reshape(windows, width, values.shape[2]).mean(axis=1)

    threads = timeline.phase_threads
    able = mean(np.minimum(threads, _most_at_once(result)))
    load, blocked = (_share(mean(share * threads), able) for share in (timeline.busy, timeline.blocked))
    occupied = np.minimum(load + blocked, 1)
    limited = {name.rpartition(".")[0] for limit in scenario.limits.values() for name in limit.phases}
    strained = load.copy()
    for name, own in columns(scenario).items():
        if name not in limited and own.stop - own.start > 1:
            # Phases that block one another can keep a pipeline at its limit while none is busy all the time.
            busiest = load[:, own].max(axis=1)
            pressure = np.maximum(busiest, occupied[:, own.start] - blocked[:, own.stop - 1])
            strained[:, own] = _share(load[:, own], busiest[:, None]) * pressure[:, None]
    handled = mean(timeline.phase_throughput)
    gained = np.diff(timeline.phase_queue[:, first::width].mean(axis=0), axis=0)
    batches = [phase.batch.size if phase.batch else 1 for phase in scenario.phases.values()]
    chance = 2 * np.sqrt(handled * seconds / result.replications) + batches
    limits = _LIMIT_FIRST * mean(timeline.limit_used) / _limit_sizes(scenario)
    return Strain(seconds, strained, occupied, handled, gained / seconds, gained > chance, limits)


def _beside_the_point(result: Result, found: Strain) -> NDArray[np.bool_]:
    """[window, phase]: it only fills a growing queue further on, or an equally strained pipeline will outlast it."""
    scenario, own = result.scenario, columns(result.scenario)
    pressure = np.column_stack([found.phases[:, phases].max(axis=1) for phases in own.values()])
    saturated = pressure > _SATURATED * pressure.max(axis=1, keepdims=True)
    end = result.timeline.times[-1]
    finishes = np.nan_to_num([outcome.pipelines.finish_time for outcome in result.outcomes], nan=end).mean(axis=0)
    outlasted = finishes < np.where(saturated, finishes, 0).max(axis=1, keepdims=True) - found.seconds
    filling = {name: np.zeros(len(saturated), dtype=bool) for name in scenario.pools}
    for at, (name, line) in enumerate(scenario.pipelines.items()):
        filling[line.source] |= (found.growing[:, own[name].start] > 0) & saturated[:, at]
    fills = np.column_stack([filling[line.target] for line in scenario.pipelines.values()])
    return np.repeat(fills | outlasted, [len(line.phases) for line in scenario.pipelines.values()], axis=1)


def bottleneck_over_time(result: Result, windows: int = 60) -> list[Spell]:
    """The most strained phase or limit at each time, with gaps where nothing works. Full phases can share a time."""
    scenario, found = result.scenario, strain(result, windows=windows)
    scores = found.phases * np.where(_beside_the_point(result, found), 0.8, 1.0)
    scores, loads = np.hstack([scores, found.limits]), np.minimum(np.hstack([found.phases, found.limits]), 1)
    names = [*scenario.phases, *scenario.limits]
    leads, leader = np.zeros(scores.shape, bool), int(scores[0].argmax())
    for window, row in enumerate(scores):
        if row[leader] < (1 - _STICKINESS) * row.max():
            leader = int(row.argmax())
        leads[window, leader] = row[leader] > 0
        if leader < len(scenario.phases):
            leads[window, np.flatnonzero(row[: len(scenario.phases)] > _FULL)[:_MOST_AT_ONE_TIME]] = True
    spells = []
    for column in np.flatnonzero(leads.any(axis=0)).tolist():
        edges = np.flatnonzero(np.diff(leads[:, column], prepend=False, append=False)).reshape(-1, 2).tolist()
        spells += [
            Spell(start * found.seconds, end * found.seconds, names[column], float(loads[start:end, column].mean()))
            for start, end in edges
        ]
    return sorted(spells, key=lambda spell: spell.start)
