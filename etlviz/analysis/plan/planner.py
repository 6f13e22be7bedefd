"""From a scenario and its goal to a checked plan."""

import math
from contextlib import suppress
from dataclasses import replace

from etlviz import pacing
from etlviz.analysis.plan import caps, workload
from etlviz.analysis.plan.aim import KEEPS_UP, Aim, Key, Levels, aim_of
from etlviz.analysis.plan.capacity import lasting_throughput
from etlviz.analysis.plan.caps import Cap
from etlviz.analysis.plan.check import Check, check, judge
from etlviz.analysis.plan.findings import Plan
from etlviz.analysis.plan.ladder import Ladder
from etlviz.analysis.plan.search import Search
from etlviz.analysis.plan.spreadsheet import spreadsheet_rule
from etlviz.analysis.plan.trials import OVERLOAD, Trials
from etlviz.analysis.plan.workload import Threads
from etlviz.engine import Engine, EngineName, choose
from etlviz.scenario import InputError, Scenario, require_runnable
from etlviz.scenario.units import counted

AS_GOOD = 0.995  # of the best possible
_MOST_CHECKS = 8
_MOST_CHECKS_ONCE_MET = 4
_LEAPS = (1.1, 1.3, 2, 4)
_OUT_OF_REACH = 0.5  # of the goal
_TRIMS_A_PHASE = 4
_SEARCHING = 0.9  # of the progress bar
_SCALED: tuple[Key, ...] = ("throughput", "finish_by", "latency_p95")  # trials and checks see these in proportion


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
            try:
                with pacing.part(share, share):
                    self.checks[threads] = check(self.scenario, threads, self.aim, self.engine, len(self.checks))
            except InputError as error:  # the scenario as it stands may well run
                raise InputError(f"with a plan of {counted(self.ladder.cost(threads), 'thread')}, {error}") from None
        return self.checks[threads]

    def trials(self, keys: list[Key], pace: float, multiple: float = 1.0) -> Trials:
        example = self.ladder.rung(pace)
        return Trials(self.scenario, engine_for(self.scenario, example, self.engine), keys, example, multiple)

    def fewest(self) -> Check:
        """The cheapest plan that passes its check, or else the best that any threads can do."""
        needs, pace = dict(self.aim.needs), self.ladder.reachable(KEEPS_UP)
        first = Search(self.trials(list(needs), pace), needs)
        trials, passed = first.trials, None
        for attempt in range(_MOST_CHECKS):
            search = Search(trials, needs)
            if passing := trials.passing(needs):
                threads = min(passing, key=search.cost)
            else:
                threads = search.climb(self.ladder, pace)
                if search.score(threads) > _OUT_OF_REACH or self.aim.kind != "batch":
                    threads = search.improve(threads, math.inf)
            if first.score(threads) < _OUT_OF_REACH:
                break
            is_promising = search.score(threads) >= 1
            if is_promising and attempt:  # the first check shows how far off the short trials are
                threads = search.fewest(threads)
            if passed and search.cost(threads) >= search.cost(passed.threads):
                break
            found = self.check(threads)
            passed = found if found.met else passed
            is_settled = (found.met and attempt > 0) or (passed and attempt + 1 >= _MOST_CHECKS_ONCE_MET)
            if is_settled or not (is_promising or found.met):
                break
            needs = _corrected(needs, trials.levels([threads])[0], found, attempt)
        if not passed and first.score(threads) >= 1:
            passed = self._by_checks_alone(threads)
        return passed or self._cheapest_like(threads, first)

    def _by_checks_alone(self, failed: Threads) -> Check | None:
        """Where the trials keep promising what the checks deny, climb without them."""
        pace = self.ladder.affordable(self.ladder.cost(failed))
        return next((found for times in _LEAPS if (found := self.check(self.ladder.rung(times * pace))).met), None)

    def or_cheaper(self, found: Check, others: list[Threads]) -> Check:
        """Chance must not make the plan dearer than threads that the user can see to be enough."""
        for threads in sorted(others, key=self.ladder.cost):
            is_cheaper = not found.met or self.ladder.cost(threads) < self.ladder.cost(found.threads)
            with suppress(InputError):
                if is_cheaper and (other := self.check(threads)).met:
                    return other
        return found

    def _cheapest_like(self, best: Threads, search: Search) -> Check:
        """The fewest threads that do next to as well as the best, and meet what it meets."""
        trials, levels = search.trials, search.trials.levels([best])[0]
        needs = {key: min(self.aim.needs.get(key, math.inf), AS_GOOD * level) for key, level in levels.items() if level}
        if not needs:
            return self.check(best)
        relaxed = Search(trials, needs)
        options = [best, relaxed.climb(self.ladder, self.ladder.affordable(relaxed.cost(best)), relaxed.cost(best))]
        start = min((threads for threads in options if relaxed.score(threads) >= 1), key=relaxed.cost)
        trials.allowed = trials.spent + min(_TRIMS_A_PHASE * len(best), trials.allowed // 2)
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


def _for_a_budget(planner: _Planner, budget: int) -> Check:
    """A stream is given as much headroom as the budget buys or, if it cannot keep up, as much throughput."""
    scenario, aim = planner.scenario, planner.aim
    if aim.offered and (planner.ladder.affordable(budget) < 1 or not lasting_throughput(scenario)):
        partly = replace(aim, supply=workload.mean_supply(scenario), wanted=aim.offered)
        planner = _Planner(scenario, partly, planner.engine)
    return planner.best_within(budget)


def _search(planner: _Planner, by_rule: Threads) -> tuple[Check, Cap | None]:
    scenario, aim = planner.scenario, planner.aim
    if aim.budget and aim.budget < (least := sum(workload.prices(scenario))):
        reason = f"one thread a phase is already {least:,}, and the budget is {aim.budget:,}"
        return planner.check((1,) * len(scenario.phases)), Cap("budget", None, reason)
    if aim.budget and not aim.needs:
        found = _for_a_budget(planner, aim.budget)
        return found, caps.cap_of(found, aim) if found.pace.state == "stalls" else None
    found = unlimited = planner.or_cheaper(planner.fewest(), [by_rule, workload.present(scenario)])
    if aim.budget and (needed := found.result.scenario.total_threads) > aim.budget:
        found = planner.best_within(aim.budget)
        if unlimited.met and not found.met and not aim.beyond_arrivals:
            return found, caps.by_budget(aim.budget, needed)
    is_met = found.met and (not aim.beyond_arrivals or found.result.throughput.low >= (scenario.goal.throughput or 0))
    return found, None if is_met else caps.cap_of(unlimited, aim)


def plan(scenario: Scenario, engine: Engine = "auto") -> Plan:
    """Every phase gets one count of at least 1, in place of any schedule."""
    working = workload.working(require_runnable(scenario))
    aim = aim_of(working, choose(working) if engine == "auto" else engine)
    planner, by_rule = _Planner(working, aim, engine), spreadsheet_rule(working, aim)
    with pacing.part(0, _SEARCHING):
        found, cap = _search(planner, by_rule)
    with pacing.part(_SEARCHING, 1):
        try:
            rule = planner.checks.get(by_rule) or judge(working, by_rule, aim, engine)
        except InputError:
            rule = None
    return Plan(scenario, aim, found, cap, rule)
