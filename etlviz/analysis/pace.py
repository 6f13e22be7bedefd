"""How a chain is doing, and with it the question that decides its bottleneck."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from etlviz.analysis import backlog, outlook, sizing
from etlviz.analysis.critical import for_finish
from etlviz.analysis.findings import Pace
from etlviz.analysis.rates import arrivals, changes, tightest_moment, uneven_joins
from etlviz.analysis.strain import columns, strain
from etlviz.analysis.suspects import Suspects, for_headroom, for_throughput
from etlviz.analysis.sustainable import served_share, sustainable
from etlviz.analysis.whatif import frozen_at, lasting
from etlviz.engine import Result, run
from etlviz.engine.demand import expected_events
from etlviz.scenario import InputError, Scenario, endless_pipelines

Aim = Literal["finish", "throughput", "headroom"]

_BARELY_BEHIND = -0.03  # so little throughput is left to gain that experiments ask what gives out first
_PROMPT_FINISH = 1.02
_SATURATED = 0.97


@dataclass(frozen=True)
class Examination:
    pace: Pace
    aim: Aim | None = None  # what a faster bottleneck would improve; None where nothing moves
    subject: Result | None = None  # a run of the scenario on which to try that; for headroom, a steady, stressed one
    steady: Scenario | None = None  # for headroom, that scenario at its real arrivals

    @property
    def suspects(self) -> Suspects | None:
        return suspects(self.aim, self.subject) if self.aim and self.subject else None


def suspects(aim: Aim, result: Result) -> Suspects:
    return {"finish": for_finish, "throughput": for_throughput, "headroom": for_headroom}[aim](result)


def stuck_pools(result: Result) -> tuple[str, ...]:
    """The pools of a stall, and those that wait for the end of an input that never ends."""
    scenario = result.scenario
    holding = [name for name, line in scenario.pipelines.items() if scenario.pools[line.source].hold]
    endless = endless_pipelines(scenario) if holding else set()
    return tuple(dict.fromkeys([*result.stalled, *(scenario.pipelines[n].source for n in holding if n in endless)]))


def _piling_up(result: Result) -> str | None:
    scenario, found = result.scenario, strain(result, result.scenario.warmup_time)
    growth = {
        line.source: found.growth[0, own.start]
        for line, own in zip(scenario.pipelines.values(), columns(scenario).values(), strict=True)
        if found.growing[0, own.start]
    }
    return max(growth, key=growth.__getitem__, default=None)


def _headroom(result: Result, pace: Pace, events: float) -> Examination | None:
    """The chain's margin at its tightest moment; None if no arrivals bear on it."""
    moment = tightest_moment(result.scenario, float(result.timeline.times[-1]))
    steady = frozen_at(result.scenario, moment)
    if (limit := sustainable(steady, result.engine, events)) is None:
        return None
    rate = float(sum(arrivals(steady, 0.0).values()))
    return Examination(replace(pace, arrivals=rate, headroom=limit.multiple - 1), "headroom", limit.stressed, steady)


def _last_arrival(scenario: Scenario) -> float:
    return max(pool.rate_steps[-1][0] for pool in scenario.pools.values())


def _batch(result: Result, pace: Pace, events: float) -> Examination:
    if result.finish_time:
        pace = replace(pace, state="finishes", finish_time=result.finish_time.mean)
        prompt = result.finish_time.mean < _PROMPT_FINISH * _last_arrival(result.scenario)
        return (prompt and _headroom(result, pace, events)) or Examination(pace, "finish", result)
    pace = replace(pace, state="unfinished")
    try:
        whole = run(lasting(result.scenario, None), "auto", min(result.replications, 2))
    except InputError:  # too much work to see it through
        return Examination(pace, "throughput", result)
    if not whole.finish_time:
        return Examination(pace, "throughput", result)
    return Examination(replace(pace, finish_time=whole.finish_time.mean), "finish", whole)


def _steady_stream(result: Result, margin: Examination) -> Examination:
    pace, headroom = margin.pace, margin.pace.headroom or 0.0
    if headroom >= 0:
        return margin
    measured = backlog.growth(result, result.scenario.warmup_time)
    behind = measured if measured > 0 else -headroom * (pace.arrivals or 0)
    pace = replace(pace, state="falls_behind", behind=behind, piling_up=_piling_up(result))
    return replace(margin, pace=pace) if headroom > _BARELY_BEHIND else Examination(pace, "throughput", result)


def _held_by_a_join(result: Result, pace: Pace) -> Examination | None:
    """A full join holds back its faster input at any speed and any load, so no stress run has anything to add."""
    scenario = result.scenario
    join = next((name for name in uneven_joins(scenario) if scenario.pools[name].capacity), None)
    if join is None or served_share(result) == 1:
        return None
    behind = backlog.growth(result, scenario.warmup_time)
    pace = replace(pace, state="falls_behind", behind=behind, piling_up=_piling_up(result), uneven_join=join)
    found = strain(result, scenario.warmup_time)
    overloaded = max(found.phases.max(), found.limits.max(initial=0)) > _SATURATED
    return Examination(pace, "throughput", result) if overloaded else Examination(pace)


def _is_interrupted(scenario: Scenario) -> bool:
    """Whether records can pile up although the chain is fast enough."""
    return (
        any(pool.backlog for pool in scenario.pools.values())
        or any(line.outages or line.after for line in scenario.pipelines.values())
        or any(count == 0 for phase in scenario.phases.values() for _, count in phase.thread_steps)
    )


def _final_capacity(result: Result, margin: Examination | None, events: float) -> float | None:
    """Source records/s that it can take once its schedules have run out, which the tightest moment may not show."""
    if margin is None or margin.steady is None:
        return None
    scenario = result.scenario
    last = frozen_at(scenario, float(changes(scenario, np.inf)[-1]))
    last = margin.steady.model_copy(update={"pipelines": last.pipelines, "limits": last.limits})
    multiple = 1 + (margin.pace.headroom or 0)
    if last != margin.steady and (limit := sustainable(last, result.engine, events)):
        multiple = limit.multiple
    return multiple * (margin.pace.arrivals or 0)


def _varying_stream(result: Result, pace: Pace, margin: Examination | None, events: float) -> Examination:
    pace = margin.pace if margin else pace
    if margin and (pace.headroom or 0) >= 0 and not _is_interrupted(result.scenario):
        return margin
    course = outlook.course(result, _final_capacity(result, margin, events))
    waiting, behind, pressed = course.backlog, course.behind, course.pressed
    if behind:
        pace = replace(pace, state="falls_behind", behind=behind, backlog=waiting, piling_up=_piling_up(pressed))
    elif waiting:
        pace = replace(pace, state="catches_up", backlog=waiting)
    cleared = waiting is None or (waiting.cleared_time or np.inf) <= result.timeline.times[-1]
    return replace(margin, pace=pace) if margin and cleared else Examination(pace, "throughput", pressed)


def examine(result: Result, events: float = sizing.GLANCE) -> Examination:
    """Look at a result. A stream costs a stress run or two of about `events` phase completions."""
    scenario = result.scenario
    pace = Pace("keeps_up", result.throughput.mean if result.throughput.known else 0.0)
    if stuck_pools(result):
        return Examination(replace(pace, state="stalls"))
    if not expected_events(scenario):
        return Examination(replace(pace, state="idle"))
    if scenario.is_finite and (result.finish_time or _last_arrival(scenario) < (scenario.duration or np.inf)):
        return _batch(result, pace, events)
    if any(pool.records == "unlimited" for pool in scenario.pools.values()):
        return Examination(replace(pace, state="flat_out", piling_up=_piling_up(result)), "throughput", result)
    if not scenario.varies_with_time and (held := _held_by_a_join(result, pace)):
        return held
    margin = _headroom(result, pace, events)
    if margin and not scenario.varies_with_time:
        return _steady_stream(result, margin)
    return _varying_stream(result, pace, margin, events)
