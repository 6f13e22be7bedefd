"""Every lane's numbers at its present moment, as arrays."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow import turns
from etlviz.engine.flow.calendar import Calendar
from etlviz.engine.flow.network import Network
from etlviz.engine.flow.speeds import RUN_EVENTS, Speed, Steps, speeds
from etlviz.engine.flow.steps import passages
from etlviz.scenario import Scenario

FEWEST_RUN_EVENTS = 9_000
ALL_RUNS_EVENTS = 6_000_000


def by_lane(rows: Iterable[Sequence[float]]) -> Array:
    return np.ascontiguousarray(np.array(list(rows), dtype=float).T)


def gains(network: Network, scenario: Scenario) -> list[float]:
    """Each stage's records out for one in."""
    at_phases = [
        line.selectivity if kind == line.selecting_phase else 1.0
        for line in scenario.pipelines.values()
        for kind in line.phases
    ]
    return np.multiply.reduceat(at_phases, network.first_phases).tolist()


def _run_events(network: Network, scenario: Scenario) -> int:
    """Runs get shorter where a chain needs hundreds of them."""
    runs = len(network.shape.stages) + sum(len(phase.thread_steps) - 1 for phase in scenario.phases.values())
    return min(max(ALL_RUNS_EVENTS >> runs.bit_length(), FEWEST_RUN_EVENTS), RUN_EVENTS)


def limit_costs(network: Network, passage: Array, time: Array) -> tuple[Array, Array]:
    """What a record into each member uses of its limit, and the weights that give its hungriest phase an equal part."""
    cost = passage[network.use_phase] * np.where(network.use_counts_threads, time[network.use_phase], 1)
    return network.uses.sum(cost), 1 / np.maximum(network.uses.max(cost), 1e-30)


def _phase_rows(steps: Steps, speed: Speed) -> Iterator[tuple[float, ...]]:
    for place, (step, count, blocked) in enumerate(zip(steps, passages(steps), speed.blocked, strict=True)):
        batch = step.phase.batch
        overhead = batch.overhead if batch else 0.0
        wait = np.inf if not batch or batch.max_wait is None else batch.max_wait
        # Below top speed, blocking falls off with a power of the load, as the chance that a queue is full does.
        steepness = 4 + sum(later.phase.queue for later in steps[place + 1 : place + 2])
        yield step.threads, count, step.time, step.own_time, overhead, step.lump, wait, blocked, steepness


class Settings:
    def __init__(self, network: Network, calendars: list[Calendar]) -> None:
        self._network, self.calendars = network, calendars
        shape, lanes = network.shape, len(calendars)
        self._run_events = [_run_events(network, calendar.scenario) for calendar in calendars]
        self.steps: list[list[Steps]] = [[()] * len(shape.stages) for _ in calendars]
        self.gain = by_lane(gains(network, calendar.scenario) for calendar in calendars)
        self.speed = np.zeros_like(self.gain)
        self.arrivals = np.zeros((len(shape.nodes), lanes))
        self.allowed = np.zeros((len(shape.limits), lanes))
        self.in_outage = np.zeros((network.pipelines.count, lanes), bool)
        self.next_change = np.zeros(lanes)
        self._phases = np.zeros((10, len(network.phases), lanes))
        self.threads, self.working, self.passage, self.time, self.own_time = self._phases[:5]
        self.overhead, self.lump, self.max_wait, self.blocked, self.steepness = self._phases[5:]
        self._refresh(dict.fromkeys(range(lanes), range(len(shape.stages))), np.zeros(lanes))
        self.has_part_batches = bool(np.isfinite(self.max_wait).any())

    def advance(self, now: Array) -> None:
        if len(due := np.flatnonzero(self.next_change <= now)):
            self._refresh(dict.fromkeys(due.tolist(), ()), now)

    def _refresh(self, stale: dict[int, Sequence[int]], now: Array) -> None:
        network, changed = self._network, []
        for lane, stages in stale.items():
            calendar = self.calendars[lane]
            touched = calendar.advance(now[lane])
            changed += [(lane, stage) for stage in stages or {int(network.phases.of[phase]) for phase in touched}]
            self.arrivals[: network.shape.pools, lane] = calendar.arrivals
            self.allowed[:, lane] = calendar.allowed()
            self.in_outage[:, lane] = calendar.outages
            self.next_change[lane] = calendar.next_change
        if changed:
            self._set_steps(changed)

    def _set_steps(self, changed: list[tuple[int, int]]) -> None:
        stages = self._network.shape.stages
        for lane, stage in changed:
            turns.pass_if_due()
            self.steps[lane][stage] = tuple(map(self.calendars[lane].step, stages[stage].phases))
        found = speeds([(self.steps[lane][stage], self._run_events[lane]) for lane, stage in changed])
        places, rows = [], []
        for (lane, stage), speed in zip(changed, found, strict=True):
            self.speed[stage, lane] = speed.rate
            threads = self.calendars[lane].threads
            for phase, row in zip(stages[stage].phases, _phase_rows(self.steps[lane][stage], speed), strict=True):
                places.append((phase, lane))
                rows.append((threads[phase], *row))
        phases, lanes = np.array(places).T
        self._phases[:, phases, lanes] = np.array(rows).T
        self.cost, self.limit_weight = limit_costs(self._network, self.passage, self.time)
