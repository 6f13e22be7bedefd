"""How many records a scenario will move, from rates and capacities alone. For sizing work, not for answers."""

import math

import numpy as np

from etlviz import pacing
from etlviz.scenario import Phase, Pipeline, Pool, Scenario, Wiring, wiring


def arrivals_by(pool: Pool, moment: float) -> float:
    """The mean number of arrivals, not counting a backlog, up to a time that may be infinite."""
    starts, rates = np.array(pool.rate_steps).T

    def within_steps(until: float) -> float:
        spans = np.diff(np.minimum(np.append(starts, math.inf), until))
        return float(spans[rates > 0] @ rates[rates > 0])

    if not pool.repeat or not rates.any() or math.isinf(moment):
        return math.inf if math.isinf(moment) and pool.endless else within_steps(moment)
    periods, rest = divmod(moment, pool.repeat)
    return periods * within_steps(pool.repeat) + within_steps(rest)


def _top_capacity(phase: Phase) -> float:
    return float(np.max(phase.capacity([count for _, count in phase.thread_steps])))


def records_per_input(line: Pipeline) -> dict[str, float]:
    """How many records each phase handles for one that the pipeline takes."""
    kinds = list(line.phases)
    selecting = kinds.index(line.selecting_phase)
    return {kind: line.selectivity if place > selecting else 1.0 for place, kind in enumerate(kinds)}


def top_rate(line: Pipeline) -> float:
    """Records per second that a pipeline could take if its phases never blocked each other."""
    pacing.give_way()
    phases = line.phases
    return min(
        _top_capacity(phases[kind]) / load  # type: ignore[index]
        for kind, load in records_per_input(line).items()
        if load
    )


def spread(scenario: Scenario, wires: Wiring, own: dict[str, float], most: dict[str, float]) -> dict[str, float]:
    """What each pipeline takes when each pool has so much of its `own`, and each pipeline takes so much at `most`."""
    taken: dict[str, float] = {}
    for name in wires.order:
        pool, outputs = scenario.pools[name], wires.outputs[name]
        inputs = [line for line in wires.inputs[name] if pool.merge != "lookup" or line == pool.main]
        loaded = [taken[line] * s if (s := scenario.pipelines[line].selectivity) else 0.0 for line in inputs]
        supply = own[name] + (min(loaded) if pool.merge == "join" and loaded else sum(loaded))
        for place, line in enumerate(sorted(outputs, key=most.__getitem__)):
            share = {"copy": 1, "route": scenario.pipelines[line].share, "compete": 1 / (len(outputs) - place)}
            taken[line] = min(supply * part if (part := share[pool.split]) else 0.0, most[line])
            if pool.split == "compete" and math.isfinite(supply):
                supply -= taken[line]
    return taken


def expected_records(scenario: Scenario, wires: Wiring | None = None) -> dict[str, float]:
    """About how many records each pipeline takes in one replication. It errs on the high side."""
    wires, end = wires or wiring(scenario), scenario.duration or math.inf
    own = {
        name: math.inf if pool.records == "unlimited" else pool.backlog + (arrivals_by(pool, end) if pool.rate else 0)
        for name, pool in scenario.pools.items()
    }
    most = {name: top_rate(line) * end + 1 if scenario.duration else end for name, line in scenario.pipelines.items()}
    for name in reversed(wires.order):  # a full pool holds back what feeds it
        pool = scenario.pools[name]
        if pool.capacity and pool.merge != "join":
            through = pool.capacity + sum(most[line] for line in wires.outputs[name])
            for line in wires.inputs[name]:
                if (selectivity := scenario.pipelines[line].selectivity) and pool.main in (None, line):
                    most[line] = min(most[line], through / selectivity)
    return spread(scenario, wires, own, most)


def expected_events(scenario: Scenario) -> float:
    """About how many arrivals, phase completions and made records one replication has."""
    end = scenario.duration or math.inf
    events = sum(arrivals_by(pool, end) for pool in scenario.pools.values() if pool.rate)
    for name, records in expected_records(scenario).items():
        line = scenario.pipelines[name]
        events += records * (sum(records_per_input(line).values()) + max(line.selectivity - 1, 0))
    return events
