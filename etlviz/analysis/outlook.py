"""A backlog's course where the run itself cannot show it: gone between two readings, or still there at the end."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from etlviz import pacing
from etlviz.analysis import backlog
from etlviz.analysis.findings import Backlog
from etlviz.analysis.mishaps import is_random
from etlviz.analysis.rates import changes
from etlviz.analysis.whatif import lasting
from etlviz.engine import EngineName, Result, run
from etlviz.engine.flow import work
from etlviz.scenario import InputError, Scenario, endless_pipelines

_FEW_READINGS = 8
_MOST_RUNS = 12
_MOST_STEPS = 3_000  # of the flow engine; a longer look ahead would hold up the answer
_MOST_REPLICATIONS = 16
_PAST_THE_PROJECTION = 1.25
_SAME_GROWTH = 0.05


@dataclass(frozen=True)
class Course:
    backlog: Backlog | None  # None if no more than an ordinary queue forms
    behind: float | None  # source records/s by which it grows for good
    pressed: Result  # the longest run that ends with a backlog, or else the one given


def _run_for(like: Result, duration: float, engine: EngineName, replications: int | range) -> Result:
    with pacing.part(1, 1):
        return run(lasting(like.scenario, duration), engine, replications)


def _starts_behind(scenario: Scenario) -> bool:
    return any(pool.backlog for pool in scenario.pools.values())


def close_up(result: Result, replications: int | range) -> Result:
    """The opening of these replications again, if an initial backlog goes too soon for the readings to time it."""
    for _ in range(_MOST_RUNS if _starts_behind(result.scenario) else 0):
        step, gone = float(result.timeline.times[1]), backlog.first_cleared(result).max()
        if not 0 < gone < _FEW_READINGS * step:
            break
        result = _run_for(result, gone + 2 * step, result.engine, replications)
    return result


def _with_its_opening(result: Result, waiting: Backlog) -> Backlog:
    """With the time at which a backlog from the start is gone, where that is not yet known well."""
    if not _starts_behind(result.scenario):
        return waiting
    opening = close_up(result, result.replications)
    if (opening is result and not waiting.peak_time) or np.isnan(gone := backlog.first_cleared(opening)).any():
        return waiting
    mean, latest = float(gone.mean()), float(gone.max()) if is_random(result.scenario) else None
    if not waiting.peak_time:
        return replace(waiting, cleared_time=mean, latest_cleared_time=latest)
    is_earlier = mean < waiting.peak_time
    return replace(waiting, initial_cleared_time=mean, latest_cleared_time=latest) if is_earlier else waiting


def _sharper(result: Result, waiting: Backlog, capacity: float | None) -> Backlog:
    """A backlog that built up and went within a few readings, read again from runs that end soon after it."""
    for _ in range(_MOST_RUNS if waiting.peak_time else 0):
        step, end = result.timeline.times[[1, -1]].tolist()
        until = (waiting.cleared_time or end) + 2 * step
        if until > end / 2 or until - waiting.peak_time > _FEW_READINGS * step:
            break
        result = _run_for(result, until, result.engine, result.replications)
        closer, behind = backlog.course(result, capacity)
        if closer is None or not _is_cleared(result, closer, behind):
            break
        waiting = replace(closer, final=waiting.final)
    return waiting


def _is_one_line(scenario: Scenario) -> bool:
    """Whether all records take one path whose pipelines are independent."""
    lines = scenario.pipelines.values()
    shared = any(len({name.rpartition(".")[0] for name in limit.phases}) > 1 for limit in scenario.limits.values())
    forks = max(Counter(line.source for line in lines).values()) > 1
    return len(scenario.sources) == 1 and not (shared or forks or any(line.after for line in lines))


def _has_seen_all_changes(result: Result) -> bool:
    scenario, end = result.scenario, float(result.timeline.times[-1])
    return changes(scenario, np.inf)[-1] < end and all((pool.repeat or 0) <= end for pool in scenario.pools.values())


def _finite_work_is_done(result: Result) -> bool:
    endless = endless_pipelines(result.scenario)
    finite = [name not in endless for name in result.scenario.pipelines]
    return not any(np.isnan(outcome.pipelines.finish_time[finite]).any() for outcome in result.outcomes)


def _is_cleared(result: Result, waiting: Backlog, behind: float | None) -> bool:
    return not behind and (waiting.cleared_time or np.inf) <= float(result.timeline.times[-1])


def _is_settled(result: Result, behind: float | None, behind_before: float | None) -> bool:
    """Whether the chain goes on as it does at the end of this run."""
    scenario = result.scenario
    if not _has_seen_all_changes(result):
        return False
    if backlog.period(scenario) and (_is_one_line(scenario) or not _starts_behind(scenario)):
        return True
    # A schedule can leave backlogs in several pools of a line, each going at its own pace.
    if _is_one_line(scenario) and (len(scenario.pipelines) == 1 or len(changes(scenario, np.inf)) == 1):
        return True
    same = behind and behind_before and abs(behind - behind_before) < _SAME_GROWTH * behind
    return bool(same) and _finite_work_is_done(result)


def course(result: Result, capacity: float | None) -> Course:
    """`capacity` is the chain's, in source records/s. Past the duration, the flow engine carries the run on."""
    waiting, behind = backlog.course(result, capacity)
    if waiting is None:
        return Course(None, None, result)
    if _is_cleared(result, waiting, behind):
        return Course(_with_its_opening(result, _sharper(result, waiting, capacity)), None, result)
    final, seen, pressed, before = waiting.final, result, result, None
    replications = min(result.replications, _MOST_REPLICATIONS) if is_random(result.scenario) else 1
    with suppress(InputError):  # too much work to see it through: the last projection stands
        for _ in range(_MOST_RUNS):
            if _is_cleared(seen, waiting, behind):
                break
            pressed = seen
            until = max(2 * float(seen.timeline.times[-1]), _PAST_THE_PROJECTION * (waiting.cleared_time or 0))
            is_costly = work.expected_steps(lasting(result.scenario, until)) > _MOST_STEPS
            if is_costly or seen.stalled or _is_settled(seen, behind, before):
                break
            seen = _run_for(result, until, "flow", replications)
            further, growth = backlog.course(seen, capacity)
            if further is None:  # by chance alone, or too small for so long a run to show
                break
            waiting, behind, before = further, growth, behind
    waiting = replace(waiting, final=final)
    return Course(_with_its_opening(result, waiting) if waiting.peak_time else waiting, behind, pressed)
