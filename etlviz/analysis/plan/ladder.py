"""Balanced plans by formula, from slow to fast. Simulation then only has to find the right rung, and look around it."""

import math
from functools import cached_property

from etlviz import pacing
from etlviz.analysis.plan import programmes, workload
from etlviz.analysis.plan.aim import Aim
from etlviz.analysis.plan.sizer import Sizer
from etlviz.analysis.plan.workload import Threads
from etlviz.analysis.rates import competing_pools
from etlviz.engine.demand import records_per_input
from etlviz.scenario import Scenario

_SMALL_CHAIN = 60  # pipelines; a larger chain has its proportions worked out at fewer paces, from a coarser menu
_FINE, _COARSE = 1.07, 1.3
_BETWEEN_PACES = 1.1


class Ladder:
    """A rung is named by its pace: at 1 it just meets the aim, if the formulas are right; at 2 it is twice as fast."""

    def __init__(self, scenario: Scenario, aim: Aim) -> None:
        self._scenario, self._aim, self._prices = scenario, aim, workload.prices(scenario)
        self._is_small = len(scenario.pipelines) <= _SMALL_CHAIN
        self._is_gated = aim.kind == "batch" and programmes.has_gates(scenario)
        branches = len(scenario.sources) > 1 or len({p.source for p in scenario.pipelines.values()}) < len(
            scenario.pipelines
        )
        self._has_choice = bool(competing_pools(scenario) or (aim.wanted and branches))
        self._sizers: dict[str, Sizer] = {}
        self._rungs: dict[float, Threads] = {}
        self._solved: dict[float, dict[str, float]] = {}
        ceilings = workload.ceilings(scenario)
        for name in scenario.pipelines:
            with pacing.turn():
                self._sizers[name] = Sizer(scenario, name, ceilings)

    @cached_property
    def _menus(self) -> programmes.Menus:
        menus = {}
        for name, sizer in self._sizers.items():
            with pacing.turn():
                menus[name] = sizer.menu(_FINE if self._is_small else _COARSE)
        return menus

    @cached_property
    def _proportional(self) -> dict[str, float]:
        supply = self._aim.supply
        if self._aim.wanted:
            supply = {name: min(rate, 1e18) for name, rate in supply.items()}
            share = self._aim.wanted / (workload.delivered(self._scenario, supply) or sum(supply.values()))
            supply = {name: rate * share for name, rate in supply.items()}
        return workload.taken(self._scenario, supply)

    def _solve(self, pace: float) -> dict[str, float]:
        scenario, aim = self._scenario, self._aim
        rates = {name: rate * pace for name, rate in self._proportional.items()}
        if self._has_choice:
            supply = aim.supply if aim.wanted else {name: rate * pace for name, rate in aim.supply.items()}
            rates = programmes.cheapest_flows(scenario, self._menus, supply, aim.wanted and aim.wanted * pace) or rates
        return (self._is_gated and programmes.cheapest_schedule(scenario, self._menus, rates)) or rates

    def rates(self, pace: float) -> dict[str, float]:
        """Records/s into each pipeline."""
        # Rates sit right at whole threads, so they are only ever scaled down: up, every pipeline would take one more.
        anchor = pace if self._is_small else _BETWEEN_PACES ** math.ceil(math.log(pace, _BETWEEN_PACES))
        if anchor not in self._solved:
            self._solved[anchor] = self._solve(anchor)
        return {name: rate * pace / anchor for name, rate in self._solved[anchor].items()}

    def rung(self, pace: float) -> Threads:
        if pace not in self._rungs:
            threads: list[int] = []
            for name, rate in self.rates(pace).items():
                with pacing.turn():
                    threads += self._sizers[name].size([rate])[0][0].tolist()
            self._rungs[pace] = tuple(threads)
        return self._rungs[pace]

    def cost(self, threads: Threads) -> int:
        return workload.cost(threads, self._prices)

    def _reach_from(self, pace: float) -> float:
        rates, lines = self.rates(pace), self._scenario.pipelines
        loads = [rate / self._sizers[name].top for name, rate in rates.items()]
        for limit in self._scenario.limits.values():
            used = 0.0
            for line, _, kind in (member.rpartition(".") for member in limit.phases):
                each = 1.0 if limit.rate else float(getattr(lines[line], kind).mean_time(1))
                share = self._proportional[line] * pace if self._is_gated else rates[line]  # they need not overlap
                used += each * records_per_input(lines[line])[kind] * share
            loads.append(used / (limit.rate or limit.threads or 1))
        return pace / max(*loads, 1e-30)

    def reachable(self, pace: float) -> float:
        """This pace, or the lower one at which a curve's ceiling or a shared limit is in the way."""
        return min(pace, self._reach_from(pace))

    def affordable(self, budget: int, start: float = 1.0) -> float:
        """The fastest pace whose rung is within the budget, and that nothing else rules out."""
        low = high = self.reachable(start)
        while self.cost(self.rung(low)) > max(budget, sum(self._prices)) and low > 1e-30:
            low, high = low / 4, low
        while high == low:
            if (high := self.reachable(4 * low)) < 1.001 * low or high > 1e30:
                return low
            if self.cost(self.rung(high)) <= budget:
                low = high
        while high > 1.004 * low and self.cost(self.rung(low)) < budget:
            middle = (low * high) ** 0.5
            low, high = (middle, high) if self.cost(self.rung(middle)) <= budget else (low, middle)
        return low
