"""What changes with time alone in one lane: arrival rates, threads, outages and background load."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

from etlviz.engine.flow import turns
from etlviz.engine.flow.chance import Stream
from etlviz.engine.flow.shape import Shape
from etlviz.engine.flow.steps import Step, settle
from etlviz.scenario import Background, Pool, Scenario, bounds

ARRIVALS, THREADS, OUTAGE, PHASE_LOAD, LIMIT_LOAD = range(5)
Change = tuple[float, int, int, float]  # when, of which kind, to which item, and its value or its step up or down
Timing = Iterable[tuple[float, float]]


def _arrivals(pool: Pool) -> Timing:
    if not pool.repeat or len({rate for _, rate in pool.rate_steps}) == 1:
        return pool.rate_steps
    period = pool.repeat
    return ((number * period + start, rate) for number in count() for start, rate in pool.rate_steps)


def arrivals_end(pool: Pool) -> float:
    if pool.endless:
        return math.inf
    steps = pool.rate_steps
    return max((steps[i + 1][0] for i, (_, rate) in enumerate(steps) if rate), default=0.0)


def _windows(windows: Iterable[tuple[float, float]]) -> Timing:
    return sorted(edge for start, end in windows if end > start for edge in ((start, 1), (end, -1)))


def _spells(every: float, lasts: float, chance: Stream) -> Timing:
    """A run starts at a random point of the load's coming and going."""
    now = 0.0 if chance.uniform() < lasts / (lasts + every) else chance.exponential(every)
    while True:
        yield now, 1
        yield (now := now + chance.exponential(lasts)), -1
        now += chance.exponential(every)


def thread_ceilings(scenario: Scenario, shape: Shape) -> list[int]:
    ceilings = [phase.partitions or bounds.THREADS for phase in scenario.phases.values()]
    for limit, shared in zip(scenario.limits.values(), shape.limits, strict=True):
        for phase in shared.phases if limit.threads else ():
            ceilings[phase] = min(ceilings[phase], limit.threads or 0)
    return ceilings


def _tagged(kind: int, item: int, timing: Timing) -> Iterator[Change]:
    return ((moment, kind, item, value) for moment, value in timing)


class Calendar:
    def __init__(self, scenario: Scenario, shape: Shape, replication: int) -> None:
        self.scenario, self.replication, self._shape = scenario, replication, shape
        turns.pass_if_due()
        self._phases = [
            (kind, phase, line.selectivity if kind == line.selecting_phase else 1.0)
            for line in scenario.pipelines.values()
            for kind, phase in line.phases.items()
        ]
        self._limits = list(scenario.limits.values())
        self._ceilings = thread_ceilings(scenario, shape)
        self.arrivals = [0.0] * len(scenario.pools)
        self.threads = [phase.thread_steps[0][1] for _, phase, _ in self._phases]
        self.outages = [0] * len(scenario.pipelines)
        self._spells: Counter[tuple[int, int]] = Counter()
        self._changes = heapq.merge(*self._timings())
        self._next = next(self._changes, None)
        self.last_planned = max(
            [phase.thread_steps[-1][0] for _, phase, _ in self._phases]
            + [end for line in scenario.pipelines.values() for _, end in line.outages]
            + [arrivals_end(pool) for pool in scenario.pools.values()]
        )

    def _timings(self) -> Iterator[Iterator[Change]]:
        scenario = self.scenario
        for i, pool in enumerate(scenario.pools.values()):
            if pool.rate is not None:
                yield _tagged(ARRIVALS, i, _arrivals(pool))
        for i, line in enumerate(scenario.pipelines.values()):
            if line.outages:
                yield _tagged(OUTAGE, i, _windows(line.outages))
        for i, (name, phase) in enumerate(scenario.phases.items()):
            if isinstance(phase.threads, tuple):
                yield _tagged(THREADS, i, phase.threads[1:])
            if phase.background:
                yield _tagged(PHASE_LOAD, i, self._load(f"phase {name}", phase.background))
        for i, (name, limit) in enumerate(scenario.limits.items()):
            if limit.background:
                yield _tagged(LIMIT_LOAD, i, self._load(f"limit {name}", limit.background))

    def _load(self, name: str, load: Background) -> Timing:
        if load.every is None or load.lasts is None:
            return _windows(load.windows)
        return _spells(load.every, load.lasts, Stream(self.scenario.seed, self.replication, f"background {name}"))

    @property
    def next_change(self) -> float:
        return self._next[0] if self._next else math.inf

    def advance(self, now: float) -> set[int]:
        """Apply the changes up to now. Gives the phases whose steps they touch."""
        touched: set[int] = set()
        while self._next and self._next[0] <= now:
            _, kind, item, value = self._next
            if kind == ARRIVALS:
                self.arrivals[item] = value
            elif kind == OUTAGE:
                self.outages[item] += int(value)
            elif kind == THREADS:
                self.threads[item] = int(value)
            else:
                self._spells[kind, item] += int(value)
            if kind in (THREADS, PHASE_LOAD):
                touched.add(item)
            elif kind == LIMIT_LOAD and self._shape.limits[item].counts_threads:
                touched.update(self._shape.limits[item].phases)
            self._next = next(self._changes, None)
        return touched

    def _slowdown(self, kind: int, item: int, load: Background | None) -> float:
        return load.factor if load and self._spells[kind, item] > 0 else 1.0

    def step(self, index: int) -> Step:
        kind, phase, selectivity = self._phases[index]
        slowdown = self._slowdown(PHASE_LOAD, index, phase.background)
        for number, limit in enumerate(self._limits):
            if limit.threads and limit.background and index in self._shape.limits[number].phases:
                slowdown *= self._slowdown(LIMIT_LOAD, number, limit.background)
        return settle(kind, phase, min(self.threads[index], self._ceilings[index]), selectivity, slowdown)

    def allowed(self) -> list[float]:
        """Each limit's rate or threads."""
        return [
            limit.rate / self._slowdown(LIMIT_LOAD, number, limit.background) if limit.rate else limit.threads or 0
            for number, limit in enumerate(self._limits)
        ]

    def most_threads_ahead(self, index: int, now: float) -> int:
        return max([self.threads[index], *(n for start, n in self._phases[index][1].thread_steps if start >= now)])
