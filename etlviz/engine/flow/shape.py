"""A scenario's structure without its numbers. What-ifs of one shape advance together.

A pipeline is one stage, or several where a queue between its phases is roomy enough to hold a backlog.
Nodes are the pools, followed by those queues.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from etlviz.scenario import Phase, Pipeline, Scenario, endless_pipelines

# Two balanced phases lose about variance / (2 × places) of their rate: a third of a percent with this many.
PLACES_PER_VARIANCE = 150


class Node(NamedTuple):
    split: str
    joins: bool
    holds: bool
    bounded: bool
    tight: bool  # so small that the stages around it block and starve each other record by record
    preloaded: bool  # all its records are there from the start


class Stage(NamedTuple):
    pipeline: int
    source: int
    target: int
    phases: range
    is_reference: bool  # a lookup's side input
    is_awaited: bool  # and a finite one, which the lookup waits for
    after: tuple[int, ...]  # pipelines


class SharedLimit(NamedTuple):
    counts_threads: bool
    phases: tuple[int, ...]


class Shape(NamedTuple):
    pools: int
    nodes: tuple[Node, ...]
    stages: tuple[Stage, ...]
    limits: tuple[SharedLimit, ...]


def _roomy_places(phases: list[Phase], selectivity: float) -> float:
    """The places from which on a buffer next to these phases evens out their noise."""
    variance, lump = 0.0, selectivity
    for phase in phases:
        threads = phase.most_threads
        variance = max(variance, phase.noise.cv_at(threads) ** 2)
        if phase.cache:
            variance = (1 + variance) / max(1 - phase.cache.hit_rate, 0.05) - 1
        if phase.batch:
            lump = max(lump, phase.batch.size * math.sqrt(threads) * max(selectivity, 1))
    return PLACES_PER_VARIANCE * (variance + 0.5) * max(selectivity, 1) + 4 * lump


def _runs_of_phases(line: Pipeline) -> list[int]:
    """How many phases each of a pipeline's stages has."""
    phases, runs = list(line.phases.values()), [1]
    for before, phase in pairwise(phases):
        if phase.queue > PLACES_PER_VARIANCE and phase.queue >= 2 * _roomy_places([before, phase], line.selectivity):
            runs.append(1)
        else:
            runs[-1] += 1
    return runs


def _tight_pools(scenario: Scenario) -> set[str]:
    tight = set()
    for line in scenario.pipelines.values():
        for name, selectivity in ((line.source, 1.0), (line.target, line.selectivity)):
            capacity = scenario.pools[name].capacity
            if capacity and capacity < 2 * _roomy_places(list(line.phases.values()), selectivity):
                tight.add(name)
    return tight


def shape_of(scenario: Scenario) -> Shape:
    pools = scenario.pools
    pool_index = {name: i for i, name in enumerate(pools)}
    line_index = {name: i for i, name in enumerate(scenario.pipelines)}
    tight, loaded = _tight_pools(scenario), {line.target for line in scenario.pipelines.values()}
    endless = endless_pipelines(scenario) if any(pool.main for pool in pools.values()) else set()
    nodes = [
        Node(
            pool.split,
            joins=pool.merge == "join" and name in loaded,
            holds=pool.hold is not None,
            bounded=pool.capacity is not None,
            tight=name in tight,
            preloaded=pool.rate is None and name not in loaded,
        )
        for name, pool in pools.items()
    ]
    stages, first = [], 0
    for name, line in scenario.pipelines.items():
        source, after = pool_index[line.source], tuple(line_index[parent] for parent in line.after)
        *early, last = _runs_of_phases(line)
        for count in early:
            stages.append(Stage(line_index[name], source, len(nodes), range(first, first + count), False, False, after))
            source, first, after = len(nodes), first + count, ()
            nodes.append(Node("compete", joins=False, holds=False, bounded=True, tight=False, preloaded=False))
        aside = pools[line.target].main not in (None, name)
        phases, awaited = range(first, first + last), aside and name not in endless
        stages.append(Stage(line_index[name], source, pool_index[line.target], phases, aside, awaited, after))
        first += last
    phase_index = {name: i for i, name in enumerate(scenario.phases)} if scenario.limits else {}
    limits = tuple(
        SharedLimit(limit.rate is None, tuple(phase_index[name] for name in limit.phases))
        for limit in scenario.limits.values()
    )
    return Shape(len(pools), tuple(nodes), tuple(stages), limits)
