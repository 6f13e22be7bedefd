"""What waits in a chain, counted in source records, and when it is cleared."""

import numpy as np

from etlviz.analysis.findings import Backlog
from etlviz.analysis.mishaps import is_random
from etlviz.analysis.rates import arrivals, changes, transit_time
from etlviz.analysis.strain import columns
from etlviz.engine import Result
from etlviz.engine.estimate import Array
from etlviz.scenario import Scenario, wiring

_CLEARED_SHARE = 0.01
_AS_HIGH = 0.97
_SURE_SPARE = 0.04  # of the arrivals; among failures, capacity is not measured any closer
_PROJECTION_STEPS = 4_000
_MIDDLES = (np.arange(_PROJECTION_STEPS) + 0.5) / _PROJECTION_STEPS


def _in_source_records(result: Result, queues: Array) -> Array:
    """The source records that each row of [row, phase] queues stands for.

    A record that waits in three copies counts once, and one that waits behind a filter of a half stands for two.
    """
    scenario, wires, own = result.scenario, wiring(result.scenario), columns(result.scenario)
    handled = np.mean([outcome.phases.handled for outcome in result.outcomes], axis=0)
    entered = dict(zip(scenario.pools, np.mean([each.pools.entered for each in result.outcomes], axis=0), strict=True))
    waiting: dict[str, Array] = {}  # in or past each pool, for each record that entered it

    def past_first_queue(name: str) -> Array:
        line, phases = scenario.pipelines[name], own[name]
        inside = queues[:, phases].copy()
        if line.transform and line.load and line.selectivity:
            inside[:, -1] /= line.selectivity
        target = scenario.pools[line.target]
        goes_on = line.selectivity > 0 and (target.merge != "lookup" or target.main == name)
        return inside[:, 1:].sum(axis=1) + goes_on * handled[phases.start] * waiting[line.target]

    total = np.zeros(len(queues))
    for name in reversed(wires.order):
        pool, outputs = scenario.pools[name], wires.outputs[name]
        here = np.array([queues[:, own[line].start] for line in outputs] or [np.zeros(len(queues))])
        beyond = np.array([past_first_queue(line) for line in outputs] or [np.zeros(len(queues))])
        if pool.split == "copy":
            count = (here + beyond).max(axis=0)
        else:
            count = (here.sum(axis=0) if pool.split == "route" else here.max(axis=0)) + beyond.sum(axis=0)
        waiting[name] = count / max(entered[name], 1)
        if pool.is_source:
            loaded = sum(handled[own[line].start] * scenario.pipelines[line].selectivity for line in wires.inputs[name])
            total += waiting[name] * max(entered[name] - loaded, 0)
    return total


def source_backlog(result: Result) -> Array:
    """Source records that still wait somewhere, at each time of the timeline."""
    return _in_source_records(result, result.timeline.phase_queue.mean(axis=0))


def _run_by_run(result: Result) -> Array:
    """The same as [replication, time]."""
    queues = result.timeline.phase_queue
    return _in_source_records(result, queues.reshape(-1, queues.shape[2])).reshape(queues.shape[:2])


def _longest_queue(result: Result) -> float:
    """The highest peak of any pool, in source records. It can fall between two times of the timeline."""
    scenario, own = result.scenario, columns(result.scenario)
    peaks = np.nan_to_num([outcome.pools.peak_queue for outcome in result.outcomes]).mean(axis=0)
    pool = list(scenario.pools)[peaks.argmax()]
    readers = [own[name].start for name, line in scenario.pipelines.items() if line.source == pool]
    if not readers or scenario.pools[pool].merge == "join":  # unmatched records are no backlog
        return 0.0
    queues = np.zeros((1, len(scenario.phases)))
    queues[0, readers[result.timeline.phase_queue[:, :, readers].sum(axis=(0, 1)).argmax()]] = peaks.max()
    return float(_in_source_records(result, queues)[0])


def growth(result: Result, since: float) -> float:
    """Source records/s by which the backlog grew from then to the end."""
    times, backlog = result.timeline.times, source_backlog(result)
    first = min(int(np.searchsorted(times, since)), len(times) - 2)
    return float((backlog[-1] - backlog[first]) / (times[-1] - times[first]))


def period(scenario: Scenario) -> float | None:
    """The time after which arrivals repeat, if the run covers it."""
    longest = max((pool.repeat or 0.0 for pool in scenario.pools.values()), default=0.0)
    return longest if 0 < longest <= (scenario.duration or 0) else None


def _total_arrivals(scenario: Scenario, times: Array) -> Array:
    return np.sum(list(arrivals(scenario, times).values()), axis=0)


def _crossing(times: Array, backlog: Array, peak: int, level: float) -> float | None:
    """When the backlog is first gone after its peak, by carrying its last fall on to zero."""
    if not (below := np.flatnonzero(backlog[peak:] <= level)).size:
        return None
    at = peak + int(below[0])
    while at + 1 < len(times) and backlog[at] > level / 10:
        keeps_its_pace = at > peak and backlog[at] - backlog[at + 1] > (backlog[at - 1] - backlog[at]) / 2
        if not (keeps_its_pace or backlog[at + 1] < backlog[at] / 2):
            break
        at += 1
    if at - 2 < peak or (fall := backlog[at - 2] - backlog[at - 1]) <= 0:
        return float(times[at])
    return float(times[at - 1] + min(backlog[at - 1] / fall, 1) * times[1])


def _ordinary(result: Result, peak: float) -> float:
    """The level under which a backlog with this peak counts as gone."""
    rate = _total_arrivals(result.scenario, result.timeline.times).max()
    return float(_CLEARED_SHARE * peak + rate * transit_time(result.scenario) + 2)


def _crossings(result: Result, runs: Array, peak: int) -> Array:
    level = _ordinary(result, runs[:, peak].mean())
    return np.array([_crossing(result.timeline.times, each, peak, level) for each in runs], dtype=float)


def first_cleared(result: Result) -> Array:
    """When the backlog that a run starts with is gone, for each row of the timeline; NaN if not within the run."""
    return _crossings(result, _run_by_run(result), 0)


def _among_mishaps(result: Result, peak: int, spare: float) -> Array:
    """Each run's own time to clear, given the source records/s to spare; NaN for one that may never clear.

    The mean backlog cannot tell: at any time some run is in a failure, so it never comes down to nothing.
    """
    runs = _run_by_run(result)
    projected = result.timeline.times[-1] + runs[:, -1] / spare if spare > 0 else np.nan
    times = _crossings(result, runs, peak)
    return np.where(np.isnan(times), projected, times)


def _repeating_outlook(scenario: Scenario, end: float, left: float, capacity: float) -> tuple[float, float | None]:
    """The backlog's growth over a whole period, and if it shrinks, when `left` is gone."""
    cycle = period(scenario) or end
    net = _total_arrivals(scenario, end + cycle * _MIDDLES) - capacity
    if (mean := float(net.mean())) >= 0:
        return mean, None
    path = np.cumsum(net) * cycle / _PROJECTION_STEPS
    cycles = max(np.ceil((left + path.min()) / (-mean * cycle)), 0)
    gone = int(np.argmax(left + cycles * mean * cycle + path <= 1e-9 * left))
    return mean, float(end + cycle * (cycles + _MIDDLES[gone]))


def course(result: Result, capacity: float | None) -> tuple[Backlog | None, float | None]:
    """The backlog of a chain whose load varies, or None if no more than an ordinary queue forms; and the source
    records/s by which it keeps growing, if it does. `capacity` is the chain's in the end, in source records/s."""
    scenario, times, backlog = result.scenario, result.timeline.times, source_backlog(result)
    end, peak, final = float(times[-1]), int(backlog.argmax()), float(backlog[-1])
    rates = _total_arrivals(scenario, times)
    level = _ordinary(result, backlog[peak])
    if backlog[peak] <= level:
        return None, None
    cleared, behind = _crossing(times, backlog, peak, level), None
    peak_time = 0.0 if backlog[0] >= _AS_HIGH * backlog[peak] else float(times[peak])
    if is_random(scenario):
        coming = _total_arrivals(scenario, end + (period(scenario) or 0) * _MIDDLES).mean()
        spare = capacity - coming if capacity else 0.0
        each = _among_mishaps(result, peak, spare if spare > _SURE_SPARE * coming else 0.0)
        if spare >= 0 and not np.isnan(each).any():
            return Backlog(float(backlog[peak]), peak_time, final, float(each.mean()), None, float(each.max())), None
    if final > level and period(scenario) and capacity:
        slope, projected = _repeating_outlook(scenario, end, final, capacity)
        cleared, behind = (None, slope) if slope > 0 else (cleared or projected, None)
    elif final > level:
        first = min(int(np.searchsorted(times, max(changes(scenario, end)[-1], end / 2))), len(times) - 2)
        span = end - times[first]
        gained, chance = final - backlog[first], 3 * np.sqrt(rates[-1] * span / result.replications)
        if gained > chance:
            cleared, behind = None, float(gained / span)
        elif final <= chance:  # what is left is the ordinary queue of a busy chain
            cleared = _crossing(times, backlog, peak, max(1.5 * backlog[first:].min(), level))
        elif gained < -chance:
            cleared = cleared or float(end - final * span / gained)
    return Backlog(max(float(backlog[peak]), _longest_queue(result)), peak_time, final, cleared), behind
