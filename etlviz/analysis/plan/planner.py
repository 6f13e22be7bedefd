"""From a scenario and its goal to a checked plan."""

import math
from dataclasses import dataclass, replace
from typing import Any

from etlviz.analysis.plan import caps, workload
from etlviz.analysis.plan.aim import KEEPS_UP, Aim, Key, Levels, aim_of
from etlviz.analysis.plan.caps import Cap
from etlviz.analysis.plan.check import Check, check, judge
from etlviz.analysis.plan.ladder import Ladder
from etlviz.analysis.plan.search import Search
from etlviz.analysis.plan.spreadsheet import spreadsheet_rule
from etlviz.analysis.plan.trials import OVERLOAD, Trials
from etlviz.analysis.plan.workload import Threads
from etlviz.engine import Engine, EngineName, choose, pacing
from etlviz.scenario import InputError, Scenario, require_runnable

AS_GOOD = 0.995  # of the best possible
_MOST_CHECKS = 8
_MOST_CHECKS_ONCE_MET = 4
_SEARCHING = 0.9  # of the progress bar
_SCALED: tuple[Key, ...] = ("throughput", "finish_by", "latency_p95")  # trials and checks see these in proportion


@dataclass(frozen=True, eq=False)
class Plan:
    scenario: Scenario  # as it was given
    aim: Aim
    check: Check  # of the plan or, if the goal cannot be met, of the best there is
    cap: Cap | None  # why the goal cannot be met
    spreadsheet: Check | None  # None if the rule's threads are too slow to simulate

    @property
    def feasible(self) -> bool:
        return self.cap is None

    @property
    def threads(self) -> dict[str, int]:
        return workload.named(self.scenario, self.check.threads)

    @property
    def total_threads(self) -> int:
        return self.check.result.scenario.total_threads

    @property
    def extrapolated(self) -> list[str]:
        """The phases whose planned threads lie outside the range that was measured."""
        return [
            name
            for name, phase in self.check.result.scenario.phases.items()
            if phase.measured and not phase.measured[0] <= phase.working(phase.most_threads) <= phase.measured[1]
        ]

    def cost(self, of: Check) -> float | None:
        """The price of a batch's whole run, or of an hour of any other chain."""
        price, finish = self.scenario.goal.price, of.pace.finish_time
        if price is None or (self.aim.kind == "batch" and finish is None):
            return None
        return price * of.result.scenario.total_threads * (finish / 3600 if finish and self.aim.kind == "batch" else 1)

    def to_json(self) -> dict[str, Any]:
        def figures(of: Check) -> dict[str, Any]:
            result = of.result
            return {
                "total_threads": result.scenario.total_threads,
                "threads": workload.named(self.scenario, of.threads),
                "state": of.pace.state,
                "headroom": of.pace.headroom,
                "throughput": result.throughput.to_json(),
                "finish_time": result.finish_time and result.finish_time.to_json(),
                "cleared_time": of.pace.backlog and of.pace.backlog.cleared_time,
                "latency_p95": result.latency.p95.to_json(),
                "cost": self.cost(of),
            }

        rule, result = self.spreadsheet, self.check.result
        return {
            "feasible": self.feasible,
            **figures(self.check),
            "cap": self.cap and {"cause": self.cap.cause, "name": self.cap.name, "text": self.cap.text},
            "extrapolated": self.extrapolated,
            "checked": {"engine": result.engine, "seed": result.scenario.seed, "replications": result.replications},
            "spreadsheet": rule and {"meets_goal": rule.met and not self.aim.beyond_arrivals, **figures(rule)},
        }


def engine_for(scenario: Scenario, threads: Threads, engine: Engine) -> EngineName:
    return choose(workload.staffed(scenario, threads)) if engine == "auto" else engine


class _Planner:
    def __init__(self, scenario: Scenario, aim: Aim, engine: Engine) -> None:
        self.scenario, self.aim, self.engine = scenario, aim, engine
        self.ladder = Ladder(scenario, aim)
        self.checks: dict[Threads, Check] = {}

    def check(self, threads: Threads) -> Check:
        if threads not in self.checks:
            share = len(self.checks) / (len(self.checks) + 1)
            with pacing.part(share, share):
                self.checks[threads] = check(self.scenario, threads, self.aim, self.engine, len(self.checks))
        return self.checks[threads]

    def trials(self, keys: list[Key], pace: float, multiple: float = 1.0) -> Trials:
        example = self.ladder.rung(pace)
        return Trials(self.scenario, engine_for(self.scenario, example, self.engine), keys, example, multiple)

    def fewest(self) -> Check:
        """The cheapest plan that passes its check, or else the best that any threads can do."""
        needs, pace = dict(self.aim.needs), self.ladder.reachable(KEEPS_UP)
        trials, passed, nearest = self.trials(list(needs), pace), None, None
        for attempt in range(_MOST_CHECKS):
            search = Search(trials, needs)
            threads = min(trials.passing(needs), key=search.cost, default=None)
            if threads is None:
                threads = search.improve(search.climb(self.ladder, pace), math.inf)
            if search.score(threads) < 1:
                nearest = threads
            elif attempt:  # the first check only shows how far the short trials are off
                threads = search.fewest(threads)
            if passed and search.cost(threads) >= search.cost(passed.threads):
                break
            found = self.check(threads)
            passed = found if found.met else passed
            if (found.met and attempt) or (passed and attempt + 1 >= _MOST_CHECKS_ONCE_MET):
                break
            if threads == nearest and not found.met:
                break
            needs = _corrected(needs, trials.levels([threads])[0], found, attempt)
        return passed or self._cheapest_like(nearest or threads, Search(trials, dict(self.aim.needs)))

    def _cheapest_like(self, best: Threads, search: Search) -> Check:
        """The fewest threads that do next to as well as the best, and meet what it meets."""
        trials, levels = search.trials, search.trials.levels([best])[0]
        needs = {key: min(self.aim.needs.get(key, math.inf), AS_GOOD * level) for key, level in levels.items() if level}
        if not needs:
            return self.check(best)
        trials.allowed = max(trials.allowed, trials.spent + trials.allowed // 3)
        relaxed = Search(trials, needs)
        options = [best, relaxed.climb(self.ladder, self.ladder.affordable(relaxed.cost(best)), relaxed.cost(best))]
        start = min((threads for threads in options if relaxed.score(threads) >= 1), key=relaxed.cost)
        return self.check(relaxed.trim(start))

    def best_within(self, budget: int) -> Check:
        pace = self.ladder.affordable(budget)
        needs, multiple = dict(self.aim.needs), 1.0
        if not needs:
            key: Key = "finish_by" if self.aim.kind == "batch" else "throughput"
            if self.aim.kind == "stream" and not self.aim.wanted:
                key, multiple = "keep_up", OVERLOAD * pace
            needs = {key: 1.0}
        search = Search(self.trials(list(needs), pace, multiple), needs)
        enough = 1.0 if self.aim.needs else math.inf
        best = search.improve(search.climb(self.ladder, pace, budget, math.inf), budget, 2 * enough)
        if self.aim.needs and (found := self.check(best)).met:
            return found
        return self._cheapest_like(best, search)


def _corrected(needs: Levels, tried: Levels, found: Check, attempt: int) -> Levels:
    """What the short trials have to show for a check to pass, given what they showed of the plan just checked."""
    corrected = dict(needs)
    for key, level in tried.items():
        margin = found.margins.get(key)
        if key in found.missed or (key == "keep_up" and not set(found.missed) <= set(needs)):
            corrected[key] = max(needs[key], level / max(min(margin or 1, 1 - 0.002 * 2**attempt), 0.5))
        elif margin and level and not attempt and key in _SCALED:
            corrected[key] = level / max(margin, 1)
    return corrected


def _for_a_budget(scenario: Scenario, aim: Aim, engine: Engine) -> Check:
    """A stream is given as much headroom as the budget buys or, if it cannot keep up, as much throughput."""
    assert aim.budget
    planner = _Planner(scenario, aim, engine)
    if aim.kind == "stream" and aim.offered and planner.ladder.affordable(aim.budget) < 1:
        partly = replace(aim, supply=workload.mean_supply(scenario), wanted=aim.offered)
        planner = _Planner(scenario, partly, engine)
    return planner.best_within(aim.budget)


def _search(scenario: Scenario, aim: Aim, engine: Engine) -> tuple[Check, Cap | None]:
    least = sum(workload.prices(scenario))
    if aim.budget and aim.budget < least:
        ones = (1,) * len(scenario.phases)
        reason = f"one thread a phase is already {least:,}, and the budget is {aim.budget:,}"
        return judge(scenario, ones, aim, engine), Cap("budget", None, reason)
    if not aim.needs:
        found = _for_a_budget(scenario, aim, engine)
        return found, caps.cap_of(found, aim) if found.pace.state == "stalls" else None
    planner = _Planner(scenario, aim, engine)
    found = unlimited = planner.fewest()
    if aim.budget and (needed := found.result.scenario.total_threads) > aim.budget:
        found = planner.best_within(aim.budget)
        if unlimited.met and not found.met and not aim.beyond_arrivals:
            return found, caps.by_budget(aim.budget, needed)
    is_met = found.met and (not aim.beyond_arrivals or found.result.throughput.low >= (scenario.goal.throughput or 0))
    return found, None if is_met else caps.cap_of(unlimited, aim)


def plan(scenario: Scenario, engine: Engine = "auto") -> Plan:
    """Every phase gets one count of at least 1, in place of any schedule."""
    require_runnable(scenario)
    working = workload.staffed(scenario, tuple(max(count, 1) for count in workload.present(scenario)))
    aim = aim_of(working, choose(working) if engine == "auto" else engine)
    with pacing.part(0, _SEARCHING):
        found, cap = _search(working, aim, engine)
    with pacing.part(_SEARCHING, 1):
        threads = spreadsheet_rule(working, aim)
        try:
            rule = found if threads == found.threads else judge(working, threads, aim, engine)
        except InputError:
            rule = None
    return Plan(scenario, aim, found, cap, rule)
