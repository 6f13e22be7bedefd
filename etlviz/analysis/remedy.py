"""What would help a bottleneck: more threads, or nothing of the kind; and what stands behind it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from etlviz import pacing
from etlviz.analysis import sizing
from etlviz.analysis.findings import Obstacle, Pace, Remedy
from etlviz.analysis.pace import Examination, examine
from etlviz.analysis.rates import tightest_moment
from etlviz.analysis.threads import best_threads
from etlviz.analysis.whatif import faster, with_threads
from etlviz.engine import Result, run
from etlviz.scenario import Phase, Scenario

_WORTHWHILE = 1.05  # the least that any number of threads must be able to add
_STEP = 1.25
_MARGIN = 1.1  # over what it takes to keep up
_NOTICEABLE = 1.01
_OUT_OF_THE_WAY = 100
_OUT_OF_THE_WAY_FLAT_OUT = 5  # a faster chain with an unlimited source is that much more work to simulate


def _examined(changed: Scenario, like: Result, events: float) -> Examination:
    scenario = sizing.shortened(changed, like.engine, events)
    return examine(run(scenario, like.engine, sizing.replications(scenario, like.engine, events)), events)


def _obstacle(result: Result, name: str, phase: Phase | None) -> Remedy | None:
    scenario = result.scenario
    if phase is None:
        return Remedy("limit", limit=name)
    pacing.give_way()
    threads = phase.most_threads
    if phase.most_threads != min(count for _, count in phase.thread_steps):
        return None  # at times it has fewer
    for limit_name, limit in scenario.limits.items():
        if name in limit.phases and limit.threads and limit.threads <= phase.working(threads):
            return Remedy("limit", name, limit_name)
    now, best = phase.capacity(threads), best_threads(phase, scenario.thread_ceiling(name))
    most = phase.capacity(best)
    obstacle: Obstacle | None = None
    if result.finish_time and result.phases[name].handled.mean <= threads:
        obstacle = "records"
    elif best < threads and most > _NOTICEABLE * now:
        return Remedy("peak", name, threads={name: best})
    elif phase.hot_share and threads * phase.hot_share >= 1:
        obstacle = "skew"
    elif phase.partitions and threads >= phase.partitions:
        obstacle = "partitions"
    elif most < _WORTHWHILE * now:
        obstacle = "peak" if phase.capacity(2 * best) < most / _NOTICEABLE else "knee"
    return Remedy(obstacle, name) if obstacle else None


def _more_threads(phase: Phase, ceiling: int, factor: float, moment: float | None) -> int:
    """The fewest threads that make it `factor` times as fast as at that moment, or get most of the way to its best."""
    pacing.give_way()
    capacity = phase.capacity(np.arange(1, ceiling + 1))
    threads = (moment is not None and phase.threads_at(moment)) or phase.most_threads
    now = phase.capacity(min(threads, ceiling))
    wanted = min(factor * now, capacity.max() if phase.curve is None else now + 0.8 * (capacity.max() - now))
    return int(np.argmax(capacity >= wanted * (1 - 1e-9))) + 1


def _cleared_time(pace: Pace) -> float:
    if pace.state == "keeps_up":
        return 0.0
    return (pace.backlog and pace.backlog.cleared_time) or np.inf


def _is_better(after: Pace, before: Pace) -> bool:
    if before.backlog and _NOTICEABLE * _cleared_time(after) < _cleared_time(before):
        return True
    if before.headroom is not None and after.headroom is not None:
        return 1 + after.headroom > _NOTICEABLE * (1 + before.headroom) or (
            before.behind is not None and (after.behind or 0) < 0.9 * before.behind
        )
    if before.finish_time and after.finish_time:
        return after.finish_time < before.finish_time / 1.002
    return after.throughput > _NOTICEABLE * before.throughput


def remedy(result: Result, pace: Pace, names: Sequence[str], events: float) -> Remedy:
    """Give the bottlenecks more threads and see, unless something rules that out."""
    scenario, phases = result.scenario, result.scenario.phases
    found = next(filter(None, (_obstacle(result, name, phases.get(name)) for name in names)), None)
    if found is None:
        factor = max(_STEP, _MARGIN / max(1 + (pace.headroom or 0), 1e-3))
        moment = None if pace.headroom is None else tightest_moment(scenario, float(result.timeline.times[-1]))
        counts = {name: _more_threads(phases[name], scenario.thread_ceiling(name), factor, moment) for name in names}
        found = Remedy(threads=counts)
    if not found.threads:
        return found
    after = _examined(with_threads(scenario, found.threads), result, events).pace
    return replace(found, pace=after, helps=_is_better(after, pace))


def next_limit(result: Result, pace: Pace, names: Sequence[str], events: float) -> tuple[str | None, Pace | None]:
    """The bottleneck once these are far faster, and how the chain does then."""
    scenario = result.scenario
    if len(names) == len(scenario.phases) + len(scenario.limits):
        return None, None
    factor = _OUT_OF_THE_WAY_FLAT_OUT if pace.state == "flat_out" else _OUT_OF_THE_WAY
    seen = _examined(faster(scenario, names, factor), result, events)
    if (found := seen.suspects) is None or (lead := found.ranked[0]) in names:
        return None, None
    return lead, seen.pace
