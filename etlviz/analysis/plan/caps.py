"""What holds a chain back once it has all the threads that help."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from etlviz.analysis.caveats import unsettled_joins
from etlviz.analysis.pace import stuck_pools
from etlviz.analysis.plan.aim import Aim
from etlviz.analysis.plan.check import Check
from etlviz.analysis.plan.sizer import Alone
from etlviz.analysis.rates import availability
from etlviz.analysis.strain import strain
from etlviz.analysis.wording import listed
from etlviz.engine import Result
from etlviz.scenario import Scenario
from etlviz.scenario.units import counted, format_rate, format_share, format_time

Cause = Literal["budget", "arrivals", "limit", "partitions", "skew", "peak", "ceiling", "stall", "join", "time"]

_PRESSED = 0.75
_PRESSED_FOR_A_TIME = 0.25  # one of several steps of a batch that follow each other
_LIMIT_FIRST = 1.03


@dataclass(frozen=True)
class Cap:
    cause: Cause
    name: str | None  # of a phase, shared limit or pool
    text: str  # a clause with no full stop


def by_budget(budget: int, needed: int) -> Cap:
    return Cap("budget", None, f"it takes {counted(needed, 'thread')}, and the budget is {budget:,}")


def _by_limit(scenario: Scenario, name: str) -> Cap:
    limit = scenario.limits[name]
    size = format_rate(limit.rate) if limit.rate else f"{counted(limit.threads or 0, 'thread')} at once"
    return Cap("limit", name, f"the shared limit {name} allows {size} for {listed(limit.phases)}")


def _by_phase(scenario: Scenario, name: str) -> Cap:
    phase, ceiling = scenario.phases[name], scenario.thread_ceiling(name)
    alone = Alone(phase, ceiling)
    best, most = int(alone.counts[-1]), format_rate(alone.top)
    if phase.hot_share and best * phase.hot_share >= 1:
        hot = format_share(phase.hot_share)
        return Cap("skew", name, f"one partition has {hot} of the records at {name}, which holds it to {most}")
    if best == phase.partitions:
        return Cap("partitions", name, f"{name} has {counted(best, 'partition')}, which hold it to {most}")
    for limit_name, limit in scenario.limits.items():
        if name in limit.phases and limit.threads == best:
            return _by_limit(scenario, limit_name)
    if phase.capacity(ceiling) < 0.99 * alone.top:
        return Cap("peak", name, f"{name} peaks at {most} with {counted(best, 'thread')}, and is slower with more")
    return Cap("ceiling", name, f"{name} can never exceed {format_rate(max(alone.top, phase.capacity(ceiling)))}")


def _by_time(result: Result) -> Cap:
    scenario = result.scenario
    lines = scenario.pipelines.items()
    stops = [name for name, line in lines if line.outages or availability(line) < 0.98]
    if stops:
        return Cap("time", None, f"failures or outages stop {listed(stops)}, however many threads there are")
    if result.finish_time and (last := max(p.rate_steps[-1][0] for p in scenario.pools.values())) > 0:
        return Cap("arrivals", None, f"records keep arriving until {format_time(last)}")
    times, waits = {}, {}
    for name, phase in scenario.phases.items():
        times[name] = float(phase.mean_time(phase.working(phase.most_threads))) * (
            phase.batch.size if phase.batch else 1
        )
        if phase.batch and not result.finish_time and (rate := result.phases[name].throughput.mean) > 0:
            waits[name] = min(phase.batch.size / rate, np.inf if phase.batch.max_wait is None else phase.batch.max_wait)
            times[name] *= min(max(rate * waits[name], 1) / phase.batch.size, 1)
    if max(waits.values(), default=0) > max(times.values()):
        name = max(waits, key=waits.__getitem__)
        return Cap("time", name, f"records wait up to {format_time(waits[name])} for a batch to fill at {name}")
    name = max(times, key=times.__getitem__)
    return Cap(
        "time", name, f"the work itself takes time, most of all at {name}: {format_time(times[name])} on average"
    )


def cap_of(best: Check, aim: Aim) -> Cap:
    result, scenario = best.result, best.result.scenario
    if stuck := stuck_pools(result):
        return Cap("stall", stuck[0], f"the chain stalls at {listed(stuck)}")
    if best.met and aim.beyond_arrivals:
        return Cap("arrivals", None, f"the arrivals bring only {format_rate(aim.offered or 0)} to the targets")
    joins = [best.pace.uneven_join] if best.pace.uneven_join else unsettled_joins(scenario)
    if joins and (best.pace.uneven_join or best.missed == ("latency_p95",)):
        return Cap("join", joins[0], f"unmatched records build up at the join {joins[0]}")
    pressure = {
        name: np.nan_to_num(result.phases[name].throughput.mean) / Alone(phase, scenario.thread_ceiling(name)).top
        for name, phase in scenario.phases.items()
    }
    loads = strain(result, scenario.warmup_time).limits[0]
    for (name, figures), load in zip(result.limits.items(), loads, strict=True):
        pressure[name] = _LIMIT_FIRST * max(np.nan_to_num(figures.load.mean), load)
    name = max(pressure, key=pressure.__getitem__)
    is_about_speed = aim.kind == "batch" or not set(best.missed) <= {"latency_p95", "freshness"}
    if pressure[name] < (_PRESSED_FOR_A_TIME if is_about_speed or scenario.varies_with_time else _PRESSED):
        return _by_time(result)
    return _by_limit(scenario, name) if name in scenario.limits else _by_phase(scenario, name)
