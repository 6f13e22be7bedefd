"""Short runs of a knot that has been cut out of its chain."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from etlviz.engine import demand
from etlviz.engine.flow import probes
from etlviz.engine.flow.speeds import Steps
from etlviz.engine.flow.steps import passages, settle
from etlviz.engine.outcome import Outcome
from etlviz.scenario import Limit, Noise, Phase, Pool, Scenario

RATE_EVENTS = 400_000  # enough where only a rate is wanted; shares need all they can get
DOOR_PLACES = 100
ENOUGH_RECORDS = 500  # to put a ceiling on a stage
USED_UP = 0.985
PILING_UP = 0.01  # a pool that ends a run with this share of its records is not keeping up
PRIORITY = 100  # the weight of a stage that only asks for what it is fed, so that noise never holds it back


class Line(NamedTuple):
    name: str
    steps: Steps
    source: str
    target: str
    share: float | None


class Inner(NamedTuple):
    name: str
    capacity: int | None  # None for a roomy pool
    split: str
    joins: bool


class Quota(NamedTuple):
    counts_threads: bool
    allowed: float
    phases: tuple[str, ...]


class Cutting(NamedTuple):
    lines: tuple[Line, ...]
    pools: tuple[Inner, ...]  # from upstream to downstream
    quotas: tuple[Quota, ...]
    supplies: tuple[tuple[str, float], ...]  # the rate at each way in; infinite where a backlog waits
    doors: tuple[tuple[str, float], ...]  # the rate that each full pool beyond it takes

    @property
    def is_coupled(self) -> bool:
        """Whether its stages get in each other's way even when each has all the input that it can take."""
        loaders = [line.target for line in self.lines]
        shared = any(len(quota.phases) > 1 for quota in self.quotas)
        return bool(self.pools) or shared or any(loaders.count(name) > 1 for name, _ in self.doors)

    @property
    def has_rivals(self) -> bool:
        fed = {name for name, rate in self.supplies if rate < math.inf}
        fed.update(pool.name for pool in self.pools if pool.split == "compete")
        readers = [line.source for line in self.lines if line.source in fed]
        return len(set(readers)) < len(readers)

    @property
    def is_worth_trying(self) -> bool:
        return self.is_coupled or self.has_rivals


class Finding(NamedTuple):
    most: float  # NaN unless this stage sets the pace; 0 if it stalled
    rate: float
    weight: float
    blocked: tuple[float, ...] = ()  # threads of each phase, if the run was of this very situation


def _scenario(cutting: Cutting, duration: float) -> Scenario:
    pools = {
        name: probes.UNLIMITED if rate == math.inf else Pool.model_construct(rate=rate)
        for name, rate in cutting.supplies
    }
    for pool in cutting.pools:
        pools[pool.name] = Pool(capacity=pool.capacity, split=pool.split, merge="join" if pool.joins else "union")  # type: ignore[arg-type]
    lines = {line.name: probes.pipeline(line.steps, line.source, line.target, line.share) for line in cutting.lines}
    for name, rate in cutting.doors:
        threads = math.ceil(rate * 1e-5)  # keeps the time well above the clock's step
        steady = Phase.model_construct(threads=threads, time=threads / rate, noise=Noise(cv=0))
        pools[name], lines[name] = (
            Pool(capacity=DOOR_PLACES),
            probes.pipeline([settle("load", steady, threads)], name, "out"),
        )
    limits = {
        f"limit{number}": Limit.model_construct(threads=int(quota.allowed), phases=quota.phases)
        if quota.counts_threads
        else Limit.model_construct(rate=quota.allowed, phases=quota.phases)
        for number, quota in enumerate(cutting.quotas)
    }
    return probes.piece(pools | {"out": probes.PLAIN}, lines, limits, duration)


@lru_cache(maxsize=5_000)
def _try(cutting: Cutting, events: int) -> tuple[Finding, ...] | None:
    """None where a run that is long enough would cost too much."""
    steps = [step for line in cutting.lines for step in line.steps]
    events = max(events, probes.TURNOVERS * sum(step.threads * step.lump for step in steps))
    at_most = demand.expected_events(_scenario(cutting, 1e9)) / 1e9  # a second; limits and joins are left out
    shortest = probes.TURNOVERS * max(step.time * step.lump for step in steps)
    duration, outcome = min(events, probes.MOST_EVENTS) / at_most / 8, None
    for _ in range(4):
        outcome = probes.run([_scenario(cutting, duration)])[0].outcomes[0]
        pace = max(outcome.phases.handled.sum(), 100) / duration
        if outcome.stalled or (duration >= shortest and pace * duration > events / 2):
            return _findings(cutting, outcome)
        duration = max(events / pace, shortest)
        if pace * duration > probes.MOST_EVENTS:
            break
    return None


def _pushed(cutting: Cutting) -> set[str]:
    """The pools that would pass on more if the knot took it."""
    pushed = {name for name, rate in cutting.supplies if rate == math.inf}
    for pool in cutting.pools:
        if (all if pool.joins else any)(line.source in pushed for line in cutting.lines if line.target == pool.name):
            pushed.add(pool.name)
    return pushed


def _findings(cutting: Cutting, outcome: Outcome) -> tuple[Finding, ...]:
    """A stage sets the pace if records are mostly at hand for it, there is mostly room, and no quota is used up."""
    pushed, phases = _pushed(cutting), outcome.phases
    capacities = [(pool.name, pool.capacity or math.inf) for pool in cutting.pools] + [
        (name, DOOR_PLACES) for name, _ in cutting.doors
    ]
    queues = outcome.pools.mean_queue[len(cutting.supplies) :]
    full = {name for (name, capacity), queue in zip(capacities, queues, strict=False) if queue > capacity / 2}
    locked = {pool.name for pool in cutting.pools}.intersection(outcome.stalled)
    growth = outcome.pools.final_queue - PILING_UP * outcome.pools.entered
    inner = zip(cutting.pools, growth[len(cutting.supplies) :], strict=False)
    piling = {pool.name for pool, left in inner if left > 0 and not pool.capacity}
    pushed |= piling
    at_hand = full | piling | {name for name, _ in cutting.supplies}
    limited = {
        phase.partition(".")[0]
        for quota, load in zip(cutting.quotas, outcome.limits.load, strict=True)
        if load > USED_UP and not quota.counts_threads
        for phase in quota.phases
    }
    sharing = {phase.partition(".")[0] for quota in cutting.quotas for phase in quota.phases}
    hemmed = {name for name, capacity in capacities if capacity < math.inf}
    firsts = np.cumsum([0, *(len(line.steps) for line in cutting.lines)]).tolist()
    backlogs = outcome.counters.phase_queue.mean(axis=0)
    longest = {
        line.source: line.name
        for line, _ in sorted(zip(cutting.lines, backlogs[firsts[:-1]], strict=True), key=lambda pair: pair[1])
    }
    findings = []
    for line, first in zip(cutting.lines, firsts, strict=False):
        rate, _ = probes.measured_rate(line.steps, outcome, first)
        sets_pace = (
            line.source in pushed & at_hand
            and (line.name in sharing or not hemmed.isdisjoint((line.source, line.target)))
            and line.target not in full
            and line.name not in limited
            and (line.share is None or longest[line.source] == line.name)
            and phases.handled[first] >= ENOUGH_RECORDS
        )
        rate = max(rate, 1e-3 / outcome.totals.end_time / sum(passages(line.steps)))
        most = 0 if locked & {line.source, line.target} else rate if sets_pace else math.nan
        blocked = tuple(phases.blocked[first + place] * step.threads for place, step in enumerate(line.steps))
        findings.append(Finding(most, rate, rate * (1 if line.source in pushed & at_hand else PRIORITY), blocked))
    return tuple(findings)


def _coarse(rate: float) -> float:
    """Shares change slowly with the load, so nearby rates can use one run."""
    return 1.04 ** round(math.log(rate, 1.04))


@lru_cache(maxsize=5_000)
def find(cutting: Cutting, speeds: tuple[float, ...], events: int) -> tuple[Finding, ...] | None:
    """Start with a backlog at every way in. Those that turn out to get less than they could take are then fed that."""
    fed: dict[str, float] = {}
    findings: tuple[Finding, ...] | None = tuple(Finding(math.nan, speed, speed) for speed in speeds)
    while True:
        if fed or cutting.is_coupled:
            supplies = tuple((name, fed.get(name, math.inf)) for name, _ in cutting.supplies)
            trial = cutting._replace(supplies=supplies)
            findings = _try(trial, events if trial.has_rivals else min(events, RATE_EVENTS))
        if findings is None:
            return None
        rates = list(zip(cutting.lines, findings, strict=True))
        satisfied = {
            name: supply
            for name, supply in cutting.supplies
            if name not in fed and supply < sum(found.rate for line, found in rates if line.source == name)
        }
        fed |= satisfied
        if not satisfied:
            return findings if cutting.is_coupled else _shares_only(findings)
        if len(fed) == len(cutting.supplies):
            if not cutting.has_rivals:
                return _shares_only(findings)
            supplies = tuple((name, _coarse(fed[name])) for name, _ in cutting.supplies)
            return _try(cutting._replace(supplies=supplies), events)


def _shares_only(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(found._replace(most=math.nan if found.most else 0, blocked=()) for found in findings)
