"""How many times its arrivals a steady chain can take, blocking included: found by giving it a little too much."""

from dataclasses import dataclass

import numpy as np

from etlviz.analysis import sizing
from etlviz.analysis.rates import arrivals, competing_pools, phase_rates, static_loads
from etlviz.analysis.strain import Strain, columns, strain
from etlviz.analysis.whatif import averaged, scaled_arrivals
from etlviz.engine import EngineName, Result, run
from etlviz.engine.estimate import Array
from etlviz.scenario import Scenario

_OVERLOAD = 1.06
_ESCALATION = 1.4
_MOST_ESCALATIONS = 8
_SATURATED = 0.99
_TIGHTEST_RECORDS = 10_000


@dataclass(frozen=True)
class Sustainable:
    multiple: float  # below 1, the chain falls behind
    stressed: Result  # the run that showed it


def demand(result: Result, found: Strain) -> Array:
    """Records/s that each phase of a steady chain would handle if all of it kept up."""
    scenario = result.scenario
    taken = {name: float(found.handled[0, own.start]) for name, own in columns(scenario).items()}
    return np.array(list(phase_rates(scenario, arrivals(scenario, 0.0), taken).values()), dtype=float)


def served_share(result: Result) -> float:
    """The share of its demand that the worst-served phase of a steady chain gets through; 1 if no queue grows."""
    found = strain(result, result.scenario.warmup_time)
    wanted = demand(result, found)
    behind = (found.growing[0] > 0) & (wanted > 0)
    return float(np.min(found.handled[0, behind] / wanted[behind], initial=1.0))


def _static_loads(steady: Scenario) -> dict[str, float]:
    return {name: float(load[0]) for name, load in static_loads(steady, np.zeros(1)).items()}


def stressed(steady: Scenario, factor: float, engine: EngineName, events: float) -> Scenario:
    """The chain under `factor` times its arrivals, for long enough that a rarely used bottleneck shows too."""
    loads, rates = _static_loads(steady), phase_rates(steady, arrivals(steady, 0.0))
    tightest_rate = factor * float(rates[max(rates, key=loads.__getitem__)])
    at_least = _TIGHTEST_RECORDS / tightest_rate if tightest_rate else 0.0
    scenario = sizing.resized(scaled_arrivals(steady, factor), engine, events, at_least)
    if max(sizing.spells(scenario), default=0) * sizing.SPELLS_TO_SETTLE > (scenario.duration or 0):
        return sizing.resized(averaged(scenario), engine, events, at_least)  # too rare for a short run to sample
    return scenario


def sustainable(
    steady: Scenario, engine: EngineName = "records", events: float = sizing.CLOSE_LOOK
) -> Sustainable | None:
    """For a chain in which nothing varies (see `whatif.frozen_at`). None if nothing arrives that it could work on."""

    def stress(factor: float) -> tuple[Result, float]:
        scenario = stressed(steady, factor, engine, events)
        result = run(scenario, engine, sizing.replications(scenario, engine, events))
        return result, factor * served_share(result)

    if not (load := max(_static_loads(steady).values())):
        return None
    # Arithmetic gives an upper bound, except that it can only guess how competing pipelines divide their records.
    competing = competing_pools(steady)
    factor = _OVERLOAD / load
    result, reached = stress(factor)
    for _ in range(_MOST_ESCALATIONS if competing else 0):
        if reached < _SATURATED * factor:
            break
        factor *= _ESCALATION
        result, reached = stress(factor)
    if events > sizing.GLANCE and reached < _SATURATED * factor / _OVERLOAD:
        # Where flows share a limit, one can bear all the excess. Its shortfall at a second overload tells how much.
        milder = (factor + reached) / 2
        reached_then = stress(milder)[1]
        slope = max((reached_then - reached) / (factor - milder), 0.0)
        reached = (reached_then + slope * milder) / (1 + slope)
    return Sustainable(reached if competing else min(reached, 1 / load), result)
