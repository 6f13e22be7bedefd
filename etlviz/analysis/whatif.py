"""Changed copies of a scenario, for experiments. They keep its seed, so they see the same random numbers.

Apart from `with_threads`, they skip the schema's checks: they are for the engine, not for a file or a link.
"""

from collections.abc import Collection, Mapping
from math import ceil, prod
from typing import Any, TypeVar

import networkx as nx

from etlviz.analysis.rates import arrival_rate, availability, is_slowed, speed
from etlviz.scenario import Background, Curve, Limit, Phase, Pool, Scenario, bounds, change, phase_path
from etlviz.scenario.fields import Part

P = TypeVar("P", bound=Part)


def _with(part: P, **values: Any) -> P:
    return part.model_copy(update=values)


def _with_phases(scenario: Scenario, phases: Mapping[str, Phase]) -> Scenario:
    pipelines = dict(scenario.pipelines)
    for name, phase in phases.items():
        line, _, kind = name.rpartition(".")
        pipelines[line] = _with(pipelines[line], **{kind: phase})
    return _with(scenario, pipelines=pipelines)


def phases_of(scenario: Scenario, name: str) -> tuple[str, ...]:
    """The phases behind a bottleneck's name: a shared limit's members, or the phase itself."""
    return scenario.limits[name].phases if name in scenario.limits else (name,)


def with_threads(scenario: Scenario, threads: Mapping[str, int]) -> Scenario:
    return change(scenario, {phase_path(name, "threads"): int(count) for name, count in threads.items()})


def lasting(scenario: Scenario, duration: float | None, warmup: float | None = None) -> Scenario:
    return _with(scenario, duration=duration, warmup=warmup)


def _faster_curve(curve: Curve, factor: float) -> Curve:
    if curve.points:
        return _with(curve, points=tuple((threads, rate * factor) for threads, rate in curve.points))
    key = "rate" if curve.family == "usl" else "t_max"
    return _with(curve, **{key: getattr(curve, key) * factor})


def _faster_phase(phase: Phase, factor: float) -> Phase:
    return _with(
        phase,
        curve=phase.curve and _faster_curve(phase.curve, factor),
        time=phase.time and phase.time / factor,
        uniform=phase.uniform and tuple(time / factor for time in phase.uniform),
        cache=phase.cache and _with(phase.cache, time=phase.cache.time / factor),
        batch=phase.batch and _with(phase.batch, overhead=phase.batch.overhead / factor),
    )


def _wider_limit(limit: Limit, factor: float) -> Limit:
    return _with(limit, rate=limit.rate and limit.rate * factor, threads=limit.threads and ceil(limit.threads * factor))


def faster(scenario: Scenario, names: Collection[str], factor: float) -> Scenario:
    """These phases' times divided by `factor`, and these shared limits multiplied by it (threads round up)."""
    phases = scenario.phases
    limits = {name: _wider_limit(limit, factor) if name in names else limit for name, limit in scenario.limits.items()}
    sped = {name: _faster_phase(phases[name], factor) for name in names if name in phases}
    return _with(_with_phases(scenario, sped), limits=limits)


def scaled_arrivals(scenario: Scenario, factor: float) -> Scenario:
    def scaled(pool: Pool) -> Pool:
        if isinstance(pool.rate, tuple):
            return _with(pool, rate=tuple((time, rate * factor) for time, rate in pool.rate))
        return _with(pool, rate=pool.rate * factor) if pool.rate else pool

    return _with(scenario, pools={name: scaled(pool) for name, pool in scenario.pools.items()})


def averaged(scenario: Scenario) -> Scenario:
    """Failures and phases' random spells of load replaced by the slowness that they come to in the long run.

    They are taken to outlast any bounded pool, so a failure also stops the pipelines that such pools tie to it.
    """
    ties = nx.empty_graph(("pipeline", name) for name in scenario.pipelines)
    for name, line in scenario.pipelines.items():
        bounded = [pool for pool in (line.source, line.target) if scenario.pools[pool].capacity]
        ties.add_edges_from((("pipeline", name), ("pool", pool)) for pool in bounded)
    up: dict[str, float] = {}
    for part in nx.connected_components(ties):
        names = sorted(name for kind, name in part if kind == "pipeline")
        up |= dict.fromkeys(names, prod(availability(scenario.pipelines[name]) for name in names))
    phases = {}
    for name, phase in scenario.phases.items():
        load = phase.background if phase.background and phase.background.every else None
        slowed = _faster_phase(phase, max(up[name.rpartition(".")[0]] * speed(load, 0.0), 1e-6))
        phases[name] = _with(slowed, background=None) if load else slowed
    lines = _with_phases(scenario, phases).pipelines
    return _with(scenario, pipelines={name: _with(line, failures=None) for name, line in lines.items()})


def frozen_at(scenario: Scenario, moment: float) -> Scenario:
    """A steady chain: the arrivals, threads and scheduled load of that moment for good, with no backlog to clear."""

    def load(background: Background | None) -> Background | None:
        if background is None or not background.windows:
            return background
        return _with(background, windows=((0.0, bounds.LONGEST_TIME),)) if is_slowed(background, moment) else None

    def steady(pool: Pool) -> Pool:
        if pool.is_source and pool.records != "unlimited":
            pool = _with(pool, rate=float(arrival_rate(pool, moment)), repeat=None, records=None)
        return _with(pool, hold=None)

    phases = {
        name: _with(phase, threads=phase.threads_at(moment), background=load(phase.background))
        for name, phase in scenario.phases.items()
    }
    lines = _with_phases(scenario, phases).pipelines
    return _with(
        scenario,
        duration=scenario.duration or max(moment, 1.0),
        pools={name: steady(pool) for name, pool in scenario.pools.items()},
        pipelines={name: _with(line, after=(), outages=()) for name, line in lines.items()},
        limits={name: _with(limit, background=load(limit.background)) for name, limit in scenario.limits.items()},
    )
