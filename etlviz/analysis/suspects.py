"""Which phases and limits of a stream are worth an experiment, judged from one run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from etlviz.analysis.rates import competing_pools, static_loads
from etlviz.analysis.strain import Strain, columns, strain
from etlviz.analysis.sustainable import demand
from etlviz.engine import Result
from etlviz.engine.estimate import Array
from etlviz.scenario import Scenario, wiring

SPEED_UP = 1 / 0.9  # times 10% shorter
NEGLIGIBLE = 0.15  # of what raising a whole group gains: less than this from one of them alone is no gain
_EQUAL_SCORES = 0.97
_ENOUGH_RECORDS = 1_000  # to measure a load by
_NEAR = 0.93
_TIED = 0.985
_STEEP = 30  # short of full strain, a faster phase mostly just waits more


@dataclass(frozen=True)
class Suspects:
    scores: dict[str, float]  # higher is likelier; in the scenario's order
    group: tuple[str, ...]  # those near enough to each other that they may have to be raised together
    potential: float = SPEED_UP - 1  # the most that raising the group could gain
    tied: tuple[str, ...] = ()  # those that already look equal

    @property
    def ranked(self) -> list[str]:
        """Likeliest first. Of equals the earliest leads, so that chance does not move the lead about."""
        names = sorted(self.scores, key=lambda name: -self.scores[name])
        lead = next(name for name, score in self.scores.items() if score >= _EQUAL_SCORES * self.scores[names[0]])
        return [lead, *(name for name in names if name != lead)]


def _named(scenario: Scenario, phases: Array, limits: Array) -> dict[str, float]:
    return dict(zip([*scenario.phases, *scenario.limits], [*phases.tolist(), *limits.tolist()], strict=True))


def _over_members(scenario: Scenario, values: Array) -> Array:
    by_phase = dict(zip(scenario.phases, values, strict=True))
    return np.array([sum(by_phase[name] for name in limit.phases) for limit in scenario.limits.values()])


def _at_least(values: Mapping[str, float], least: float) -> tuple[str, ...]:
    return tuple(name for name, value in values.items() if value >= least)


def for_headroom(stressed: Result) -> Suspects:
    """By the load that each would be under if all the rest kept up."""
    scenario = stressed.scenario
    found = strain(stressed, scenario.warmup_time)
    wanted, handled = demand(stressed, found), np.maximum(found.handled[0], 1e-12)
    limits = found.limits[0] * _over_members(scenario, wanted) / np.maximum(_over_members(scenario, handled), 1e-12)
    by_arithmetic = np.concatenate(list(static_loads(scenario, np.zeros(1)).values()))[: len(handled)]
    well_seen = handled * found.seconds * stressed.replications >= _ENOUGH_RECORDS
    loads = _named(scenario, np.where(well_seen, found.phases[0] * wanted / handled, by_arithmetic), limits)
    most = max(loads.values()) or 1.0
    scores = {name: (load / most) ** 4 for name, load in loads.items()}
    tied = _at_least(loads, _TIED * most)
    apart = len({name.rpartition(".")[0] for name in tied}) == len(tied) and not set(tied) & set(scenario.limits)
    return Suspects(
        scores, _at_least(loads, _NEAR * most), tied=tied if apart and not competing_pools(scenario) else ()
    )


def part_of_gain(loads: Array) -> Array:
    """How the gain from a faster pipeline divides among its phases, which block one another, given their loads."""
    weights = (loads / (loads.max() or 1.0)) ** 5
    return weights / (weights.sum() or 1.0)


def _worth(scenario: Scenario, found: Strain) -> Array:
    """Records/s at the targets that depend on each phase. What only lengthens a queue further on counts for little."""
    wires, own = wiring(scenario), columns(scenario)
    handled, wasted = found.handled[0], np.where(found.growing[0], 0.02, 1.0)
    taken = {name: handled[phases.start] for name, phases in own.items()}
    loaded = {name: taken[name] * line.selectivity for name, line in scenario.pipelines.items()}
    worth = np.zeros_like(handled)
    for name in reversed(wires.order):
        pool, inputs, outputs = scenario.pools[name], wires.inputs[name], wires.outputs[name]
        counted = [loaded[line] for line in inputs if pool.merge != "lookup" or line == pool.main] or [0.0]
        entering = min(counted) if pool.merge == "join" else sum(counted)
        onward = sum(worth[own[line].start] * wasted[own[line].start] for line in outputs) if outputs else entering
        for line in inputs:
            if pool.merge == "join":
                share = 1.0 if loaded[line] <= entering / _TIED else 0.02
            elif pool.merge == "lookup" and line != pool.main:
                share = 0.02
            else:
                share = loaded[line] / entering if entering else 0.0
            later = np.append(wasted[own[line]][1:], 1.0)
            worth[own[line]] = onward * share * np.cumprod(later[::-1])[::-1]
    return worth


def for_throughput(result: Result) -> Suspects:
    """By how strained each is, and how much of the throughput depends on it."""
    scenario = result.scenario
    found = strain(result, scenario.warmup_time)
    worth = _worth(scenario, found)
    worth = worth / (worth.max() or 1.0) + 0.01
    phases, limits, handled = found.phases[0], found.limits[0], found.handled[0]
    most = max(phases.max(), limits.max(initial=0)) or 1.0
    pressed = [(phases[own].max() / most) ** _STEEP * part_of_gain(phases[own]) for own in columns(scenario).values()]
    # What a wider limit lets through goes to the members that wait for it.
    waits = np.maximum(found.occupied[0] - phases, 1e-3)
    each = _over_members(scenario, waits * worth / np.maximum(handled, 1e-12)) / _over_members(scenario, waits)
    limit_scores = (limits / most) ** _STEEP * each * _over_members(scenario, handled)
    scores = _named(scenario, np.concatenate(pressed) * worth, limit_scores)
    return Suspects(scores, _at_least(_named(scenario, phases, limits), _NEAR * most))
