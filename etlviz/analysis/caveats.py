"""What a reader should know before trusting a verdict's figures."""

from collections.abc import Iterator

from etlviz.analysis import backlog
from etlviz.analysis.findings import Diagnosis, Pace
from etlviz.analysis.mishaps import is_random
from etlviz.analysis.rates import has_peak
from etlviz.analysis.threads import knee
from etlviz.analysis.wording import MOST_NAMED, NO_HEADROOM, listed
from etlviz.engine import Result
from etlviz.engine.joins import unsteady_joins
from etlviz.scenario import Scenario, endless_pipelines, wiring
from etlviz.scenario.units import counted, format_number, format_rate, format_time

_SLOWER = 1.25
_LATENCY_SHARE = 0.1
_BUSY = 0.5


def unsettled_joins(scenario: Scenario) -> list[str]:
    """Joins of endless streams that are not copies of one another, record for record."""
    if not (joins := unsteady_joins(scenario)):
        return []
    wires = wiring(scenario)
    endless = endless_pipelines(scenario, wires)
    paced = any(pool.rate and pool.endless for pool in scenario.pools.values())
    # Unlimited sources in front of a bounded join simply wait for each other.
    return [
        name
        for name in joins
        if endless.issuperset(wires.inputs[name]) and (paced or not scenario.pools[name].capacity)
    ]


def has_steady_latency(scenario: Scenario, pace: Pace) -> bool:
    if pace.state in ("falls_behind", "stalls", "unfinished") or pace.piling_up or unsettled_joins(scenario):
        return False
    if pace.state == "keeps_up" and pace.headroom is not None and not scenario.varies_with_time:
        return pace.headroom >= NO_HEADROOM
    if pace.state == "catches_up" and pace.backlog:  # only a backlog that comes and goes with the day is a pattern
        return bool(backlog.period(scenario) and pace.backlog.peak_time and pace.backlog.cleared_time)
    return True


def _growth(scenario: Scenario, pace: Pace) -> Iterator[str]:
    if pace.state == "falls_behind" or pace.piling_up:
        where = f"Records pile up at {pace.piling_up}" if pace.piling_up else "The backlog keeps growing"
        yield f"{where}, so latency has no steady value: it grows for as long as the run lasts."
    if pace.state != "catches_up" or not pace.backlog:
        return
    if pace.headroom is not None and pace.arrivals:
        most, arriving = format_rate(pace.arrivals * (1 + pace.headroom)), format_rate(pace.arrivals)
        when = "At the tightest time it" if has_peak(scenario) or pace.headroom < 0 else "It"
        yield f"{when} can take {most}, and {arriving} arrive."
    if scenario.duration and (pace.backlog.cleared_time or 0) > scenario.duration:
        left = counted(pace.backlog.final, "record")
        yield f"The run ends at {format_time(scenario.duration)} with {left} waiting; the rest is projected."


def _unseen_arrivals(scenario: Scenario, pace: Pace) -> Iterator[str]:
    cycle = max(pool.repeat or 0.0 for pool in scenario.pools.values())
    if pace.headroom is not None and scenario.duration and scenario.duration < cycle:
        seen, whole = format_time(scenario.duration), format_time(cycle)
        yield f"The run covers only {seen} of the {whole} after which arrivals repeat, so it may miss their peak."


def _luck(result: Result) -> Iterator[str]:
    """Failures skew a finish time, so that few runs finish near its mean."""
    if result.finish_time and is_random(result.scenario) and result.replications > 1:
        first, last = (format_time(pick(result.finish_time.values)) for pick in (min, max))
        spread = f"took from {first} to {last}" if first != last else "happened to take equally long"
        yield f"The finish time is a mean over random mishaps: the {result.replications} runs {spread}."


def _ever_longer_restarts(scenario: Scenario) -> Iterator[str]:
    lines = scenario.pipelines.items()
    unsaved = [name for name, line in lines if line.failures and line.resume == "restart" and not line.recovery_points]
    if unsaved and (names := sorted(endless_pipelines(scenario).intersection(unsaved))):
        yield (
            f"With no recovery points, each failure of {listed(names)} redoes all since the start, "
            "so sooner or later the chain falls behind with any threads."
        )


def _past_the_knee(result: Result, found: Diagnosis) -> Iterator[str]:
    """The phase whose surplus threads cost most time, if that shows in the latency or in who looks busiest."""
    costs = {}
    for name, phase in result.scenario.phases.items():
        working = phase.working(phase.most_threads)
        if phase.curve and working and (bend := knee(phase, below=working)):
            now, then = float(phase.mean_time(working)), float(phase.mean_time(bend))
            shows = now - then > _LATENCY_SHARE * result.latency.mean.mean or result.phases[name].busy.mean > _BUSY
            if now > _SLOWER * then and (shows or name in found.bottlenecks):
                costs[name] = (now - then, bend, now, then)
    if costs:
        name = max(costs, key=costs.__getitem__)
        _, bend, now, then = costs[name]
        yield (
            f"Threads past the knee make each record slower at {name}: {format_time(now)}, against {format_time(then)} "
            f"with {counted(bend, 'thread')}. That raises latency and keeps the phase looking busy."
        )


def _assumed(scenario: Scenario, found: Diagnosis) -> Iterator[str]:
    marks = [f"{name}.{key}" for parts in (scenario.pipelines, scenario.pools) for name, part in parts.items()
             for key in part.assumed]  # fmt: skip
    if marks:
        marks.sort(key=lambda mark: not mark.startswith(found.bottlenecks))
        verb = "is" if len(marks) == 1 else "are"
        yield f"{counted(len(marks), 'value')} {verb} assumed, not measured: {listed(marks, most=3)}."


def _extrapolation(scenario: Scenario, found: Diagnosis) -> Iterator[str]:
    tried = found.remedy.threads if found.remedy else {}
    beyond = []
    for name, phase in scenario.phases.items():
        if phase.measured:
            fewest, most = phase.measured
            counts = [*(count for _, count in phase.thread_steps), tried.get(name, 0)]
            if outside := [count for count in counts if count and not fewest <= phase.working(count) <= most]:
                measured = f"{format_number(fewest)} to {format_number(most)}"
                beyond.append(f"{counted(outside[0], 'thread')} at {name} (measured from {measured})")
    if beyond:
        yield f"Figures are extrapolated for {listed(beyond, most=3)}."


def caveats(result: Result, found: Diagnosis) -> Iterator[str]:
    scenario = result.scenario
    yield from _growth(scenario, found.pace)
    yield from _unseen_arrivals(scenario, found.pace)
    yield from _luck(result)
    yield from _ever_longer_restarts(scenario)
    if found.pace.uneven_join and found.bottleneck:
        yield f"Whatever its speed, the join at {found.pace.uneven_join} gets more from one input than it can match."
    elif not found.pace.uneven_join and (joins := unsettled_joins(scenario)):
        yield (
            f"The join at {listed(joins)} matches independent streams, so it never settles: "
            "unmatched records drift without bound, and there is no steady latency."
        )
    if not (found.remedy and found.remedy.obstacle == "peak"):  # there, the advice has said so
        yield from _past_the_knee(result, found)
    yield from _assumed(scenario, found)
    yield from _extrapolation(scenario, found)
    if len(found.bottlenecks) > MOST_NAMED:
        yield f"These must all be raised together: {listed(found.bottlenecks, most=None)}."
