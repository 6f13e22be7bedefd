"""What waits in a chain, counted in source records, and when it is cleared."""

import numpy as np

from etlviz.analysis.findings import Backlog
from etlviz.analysis.rates import arrivals, changes, transit_time
from etlviz.analysis.strain import columns
from etlviz.engine import Result
from etlviz.engine.estimate import Array
from etlviz.scenario import Scenario, wiring

_CLEARED_SHARE = 0.01
_AS_HIGH = 0.97
_PROJECTION_STEPS = 4_000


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
    while at + 1 < len(times) and backlog[at + 1] < backlog[at] / 2 and backlog[at] > level / 10:
        at += 1
    if at - 2 < peak or (fall := backlog[at - 2] - backlog[at - 1]) <= 0:
        return float(times[at])
    return float(times[at - 1] + min(backlog[at - 1] / fall, 1) * times[1])


def _repeating_outlook(scenario: Scenario, end: float, left: float, capacity: float) -> tuple[float, float | None]:
    """The backlog's growth over a whole period, and if it shrinks, when `left` is gone."""
    cycle = period(scenario) or end
    middles = (np.arange(_PROJECTION_STEPS) + 0.5) / _PROJECTION_STEPS
    net = _total_arrivals(scenario, end + cycle * middles) - capacity
    if (mean := float(net.mean())) >= 0:
        return mean, None
    path = np.cumsum(net) * cycle / _PROJECTION_STEPS
    cycles = max(np.ceil((left + path.min()) / (-mean * cycle)), 0)
    gone = int(np.argmax(left + cycles * mean * cycle + path <= 1e-9 * left))
    return mean, float(end + cycle * (cycles + middles[gone]))


def course(result: Result, capacity: float | None) -> tuple[Backlog | None, float | None]:
    """The backlog of a chain whose load varies, or None if no more than an ordinary queue forms; and the source
    records/s by which it keeps growing, if it does. `capacity` is the chain's, in source records/s."""
    scenario, times, backlog = result.scenario, result.timeline.times, source_backlog(result)
    end, peak, final = float(times[-1]), int(backlog.argmax()), float(backlog[-1])
    rates = _total_arrivals(scenario, times)
    level = _CLEARED_SHARE * backlog[peak] + rates.max() * transit_time(scenario) + 2
    if backlog[peak] <= level:
        return None, None
    cleared, behind = _crossing(times, backlog, peak, level), None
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
    peak_time = 0.0 if backlog[0] >= _AS_HIGH * backlog[peak] else float(times[peak])
    return Backlog(max(float(backlog[peak]), _longest_queue(result)), peak_time, final, cleared), behind
