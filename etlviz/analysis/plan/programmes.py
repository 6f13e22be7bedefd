"""Linear programmes that decide how fast each pipeline should be, where the chain leaves a choice."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import coo_array

from etlviz import pacing
from etlviz.analysis.plan import workload
from etlviz.engine.demand import records_per_input
from etlviz.engine.estimate import Array
from etlviz.scenario import Scenario, wiring

Menus = Mapping[str, tuple[Array, Array]]  # for each pipeline, threads and the capacity that they buy
Terms = Iterable[tuple[Hashable, float]]

_SHORTFALL = 1e8  # in threads: the cost of missing all of the aim, so that an impossible one gives the nearest
_DAWDLING = np.array([0.01, 0.1, 0.3, 0.6, 0.8])  # shares of the slowest speed on the menu
_TOKEN = 0.01  # threads


class _Programme:
    """Variables are named by any key, and none is negative."""

    def __init__(self, menus: Menus) -> None:
        self._columns: dict[Hashable, int] = defaultdict(lambda: len(self._columns))
        self._entries: list[tuple[float, int, int]] = []
        self._bounds: list[tuple[float, float]] = []
        self.costs: dict[Hashable, float] = {}
        for name, (threads, _) in menus.items():
            self.costs.update(picked(name, threads))
            self.require(picked(name, [1.0] * len(threads)), 1, 1)

    def require(self, terms: Terms, low: float = -math.inf, high: float = math.inf) -> None:
        self._entries += [(factor, len(self._bounds), self._columns[key]) for key, factor in terms]
        self._bounds.append((low, high))

    def solve(self) -> dict[Hashable, float] | None:
        factors, rows, columns = zip(*self._entries, strict=True)
        matrix = coo_array((factors, (rows, columns)), shape=(len(self._bounds), len(self._columns)))
        costs = [self.costs.get(key, 0.0) for key in self._columns]
        with pacing.turn():
            found = milp(costs, constraints=LinearConstraint(matrix, *zip(*self._bounds, strict=True)))
        return dict(zip(self._columns, found.x.tolist(), strict=True)) if found.success else None


def picked(name: str, values: Iterable[float]) -> list[tuple[Hashable, float]]:
    """A value that depends on which of a pipeline's menu is picked."""
    return [((name, place), float(value)) for place, value in enumerate(values)]


def cheapest_flows(
    scenario: Scenario, menus: Menus, supply: Mapping[str, float], wanted: float | None
) -> dict[str, float] | None:
    """Records/s for each pipeline, to pass all the supply or else `wanted` records/s of it to the targets."""
    wires, lines, programme = wiring(scenario), scenario.pipelines, _Programme(menus)
    unit = wanted or sum(supply.values())
    matched = {} if wanted else workload.entering(scenario, supply)
    for name, (_, capacity) in menus.items():
        programme.require([(("flow", name, ""), -1.0), *picked(name, (capacity / unit).clip(max=1e6))], low=0)
    for name, pool in scenario.pools.items():
        enters, own = ("enters", name, ""), supply.get(name, 0.0) / unit
        loads = [
            (("flow", line, ""), -lines[line].selectivity)
            for line in workload.counted_inputs(scenario, name, wires.inputs[name])
        ]
        for part in [[load] for load in loads] if pool.merge == "join" and loads else [loads]:
            if wanted:
                programme.require([(enters, 1.0), *part], high=own)
            else:
                programme.require([(enters, 1.0), *part, ("share", -own)], -math.inf if pool.merge == "join" else 0, 0)
        if pool.merge == "join" and not wanted:
            programme.require([(enters, 1.0), ("share", -matched[name] / unit)], low=0)
        outputs = wires.outputs[name]
        for group in [outputs] if pool.split == "compete" and outputs else [[line] for line in outputs]:
            share = (lines[group[0]].share or 0.0) if pool.split == "route" and len(outputs) > 1 else 1.0
            leaving = [(("flow", line, ""), 1.0) for line in group]
            programme.require([*leaving, (enters, -share)], 0 if pool.capacity or not wanted else -math.inf, 0)
    for limit in scenario.limits.values():
        terms: list[tuple[Hashable, float]] = []
        for line, _, kind in (member.rpartition(".") for member in limit.phases):
            each = 1.0 if limit.rate else float(getattr(lines[line], kind).mean_time(1))
            terms.append((("flow", line, ""), each * records_per_input(lines[line])[kind]))
        programme.require(terms, high=(limit.rate or limit.threads or 0) / unit)
    if wanted:
        programme.require([*((("enters", name, ""), 1.0) for name in scenario.targets), ("share", -1.0)], low=0)
    programme.require([("share", 1.0)], high=1)
    programme.costs["share"] = -_SHORTFALL
    found = programme.solve()
    if not found or found["share"] < 1e-12:
        return None
    return {name: found["flow", name, ""] * unit / found["share"] for name in lines}


def has_gates(scenario: Scenario) -> bool:
    return any(line.after for line in scenario.pipelines.values()) or any(
        pool.hold or pool.merge == "lookup" for pool in scenario.pools.values()
    )


def cheapest_schedule(scenario: Scenario, menus: Menus, flows: Mapping[str, float]) -> dict[str, float] | None:
    """Records/s for each pipeline of a batch in which some wait for others. `flows` would do if none had to."""
    # A pipeline may dawdle for a token saving. Its rate then shows its slack, and a faster plan need not raise it.
    menus = {
        name: (np.append(threads[0] - _TOKEN * (1 - _DAWDLING), threads), np.append(capacity[0] * _DAWDLING, capacity))
        for name, (threads, capacity) in menus.items()
    }
    inputs, programme = wiring(scenario).inputs, _Programme(menus)
    # Times are shares of the time allowed.
    lengths = {name: (flows[name] / capacity).clip(max=1e6) for name, (_, capacity) in menus.items()}

    def not_before(later: Hashable, earlier: Hashable, working: str | None = None) -> None:
        programme.require([(later, 1.0), (earlier, -1.0), *(picked(working, -lengths[working]) if working else ())], 0)

    for name, line in scenario.pipelines.items():
        start, end, pool = ("start", name, ""), ("end", name, ""), scenario.pools[line.source]
        not_before(end, start, name)
        programme.require([(end, 1.0), ("late", -1.0)], high=1)
        for parent in line.after:
            not_before(start, ("end", parent, ""))
        for feeder in inputs[line.source]:
            if pool.hold or (pool.merge == "lookup" and pool.main != feeder):
                not_before(start, ("end", feeder, ""))
                continue
            not_before(end, ("end", feeder, ""))
            if pool.merge != "union" or len(inputs[line.source]) == 1:
                not_before(start, ("start", feeder, ""))
            if pool.capacity:
                not_before(("end", feeder, ""), start, feeder)
    programme.costs["late"] = _SHORTFALL / 100
    if not (found := programme.solve()):
        return None
    spans = {name: sum(found[key] * length for key, length in picked(name, each)) for name, each in lengths.items()}
    return {name: flows[name] * (1 + found["late"]) / span if span else 0.0 for name, span in spans.items()}
