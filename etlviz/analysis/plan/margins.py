"""What one more thread gains on each phase, and which threads can go for free."""

from dataclasses import dataclass

from etlviz import pacing
from etlviz.analysis.pace import examine
from etlviz.analysis.plan import workload
from etlviz.analysis.plan.aim import KEEPS_UP, TIMES, Key, Levels
from etlviz.analysis.plan.capacity import Capacity, capacity, lasting_throughput
from etlviz.analysis.plan.planner import engine_for
from etlviz.analysis.plan.search import Search, moved
from etlviz.analysis.plan.trials import Trials
from etlviz.analysis.plan.workload import Threads
from etlviz.analysis.sustainable import sustainable
from etlviz.engine import Engine, EngineName, Estimate, run
from etlviz.scenario import Scenario, bounds

FREE, FREE_LATENCY = 0.01, 0.05  # the largest losses that count as none
MOST_PHASES = 24
_FEWEST_TRIALS = 100  # today's threads can be far from the fewest
_EITHER_WAY = (-float("inf"), float("inf"))


@dataclass(frozen=True)
class Margins:
    threads: dict[str, int]  # as they are; a schedule counts at its highest
    gains: dict[str, Estimate]  # for the busiest phases: records/s or, for a batch, seconds saved
    before: Capacity
    free: dict[str, int]  # all of these can go at once


def _gain(before: Capacity, after: Capacity) -> Estimate:
    if before.finish_time and after.finish_time:
        return Estimate(before.finish_time.values - after.finish_time.values, possible=_EITHER_WAY)
    old, new = before.throughput.values, after.throughput.values
    return Estimate(new - old, possible=_EITHER_WAY)


def _without_the_free(scenario: Scenario, threads: Threads, engine: EngineName, is_steady: bool) -> Threads:
    goal, kind, multiple = scenario.goal, workload.kind_of(scenario), 1.0
    keys: list[Key] = ["finish_by" if kind == "batch" else "throughput"]
    if (
        kind == "stream"
        and lasting_throughput(scenario)
        and (limit := sustainable(workload.long_run(scenario), engine))
    ):
        keys, multiple = [*keys, "keep_up"], limit.multiple
    if kind != "batch" and is_steady:
        keys.append("latency_p95")
    aimed: Levels = {key: 1 / time for key in TIMES if (time := getattr(goal, key))}
    aimed |= {"keep_up": KEEPS_UP, "throughput": goal.throughput or 0.0}
    keys += [key for key in ("latency_p95", "freshness") if key in aimed and key not in keys]  # type: ignore[misc]
    trials = Trials(scenario, engine, keys, threads, multiple)
    trials.allowed = max(trials.allowed, _FEWEST_TRIALS)
    needs: Levels = {}
    for key, level in trials.levels([threads])[0].items():
        nearly = level * (1 - (FREE_LATENCY if key in ("latency_p95", "freshness") else FREE))
        # A goal that is met now is kept, however narrowly it is met.
        if level and aimed.get(key, 0) <= level:
            needs[key] = max(nearly, min(level, aimed.get(key, 0) * (1 + FREE)))
        elif level:
            needs[key] = nearly
    return Search(trials, needs).trim(threads) if needs else threads


def margins(scenario: Scenario, engine: Engine = "auto") -> Margins:
    scenario = workload.working(scenario)
    threads, names = workload.present(scenario), list(scenario.phases)
    chosen = engine_for(scenario, threads, engine)
    with pacing.part(0, 0.05):
        result, before = run(scenario, chosen, 2), capacity(scenario, threads, chosen)
        is_steady = examine(result).pace.state in ("keeps_up", "catches_up", "flat_out")
    busiest = sorted(range(len(names)), key=lambda place: -result.phases[names[place]].busy.mean)[:MOST_PHASES]
    gains = {}
    for done, place in enumerate(sorted(busiest)):
        with pacing.part(0.05 + 0.5 * done / len(busiest), 0.05 + 0.5 * (done + 1) / len(busiest)):
            more = moved(threads, {place: int(threads[place] < bounds.THREADS)})
            gains[names[place]] = _gain(before, capacity(scenario, more, chosen))
    with pacing.part(0.55, 1):
        fewer = _without_the_free(scenario, threads, chosen, is_steady)
    free = {name: now - then for name, now, then in zip(names, threads, fewer, strict=True) if then < now}
    return Margins(workload.named(scenario, threads), gains, before, free)
