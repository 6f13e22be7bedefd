"""Scenario variants × replications that are advanced together, and can be given new threads on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from etlviz.engine import demand, pacing
from etlviz.engine.estimate import Array
from etlviz.engine.records import sizing, summary
from etlviz.engine.records.blueprint import Blueprint, ticks
from etlviz.engine.records.kernel.state import NEVER, TICKS
from etlviz.engine.records.replication import Replication
from etlviz.engine.result import Result
from etlviz.scenario import InputError, Scenario, require_runnable
from etlviz.scenario.errors import nearest, quoted
from etlviz.scenario.phase import THREADS


@dataclass(frozen=True)
class Reading:
    """One replication at this moment. Arrays follow the scenario's pools or phases; counts run from time 0."""

    time: float
    is_over: bool
    pool_queue: Array
    pool_entered: Array  # leaving out a backlog present at time 0
    phase_queue: Array  # waiting in front of it: its queue places, or its backlog in the pool
    phase_handled: Array
    phase_busy: Array  # thread-seconds
    phase_blocked: Array  # thread-seconds
    phase_duty: Array  # thread-seconds
    late: int  # records that reached a target older than goal.freshness, since the warm-up


class Batch:
    """Members are numbered variant by variant, and within a variant by replication."""

    def __init__(self, scenarios: Sequence[Scenario], replications: range | None = None) -> None:
        self._variants: list[list[Replication]] = []
        for scenario in scenarios:
            numbers = range(scenario.replications) if replications is None else replications
            sizing.check_size(require_runnable(scenario), len(numbers), demand.expected_events(scenario))
            blueprint = Blueprint(scenario)
            sizes = sizing.sizes(scenario, blueprint.wires)
            self._variants.append([Replication(blueprint, sizes, number) for number in numbers])
        self._members = [member for variant in self._variants for member in variant]
        self._events_last_time = 0

    def __len__(self) -> int:
        return len(self._members)

    def advance(self, until: float | None = None) -> None:
        """Run every member up to this time in seconds, or to its end."""
        stop = NEVER if until is None else ticks(until)
        before = self._events()
        if until is None or self._events_last_time > 20_000:  # starting threads costs more than a short step does
            pacing.on_every_core(lambda member: member.advance(stop), self._members)
        else:
            for member in self._members:
                member.advance(stop)
        self._events_last_time = self._events() - before

    def set_threads(self, threads: Mapping[str, int], member: int | None = None) -> None:
        """From now on, give these phases (PIPELINE.PHASE) these threads: in one member, or in all."""
        for chosen in self._members if member is None else [self._members[member]]:
            for name, count in threads.items():
                if name not in chosen.blueprint.phases:
                    raise InputError(f"there is no phase {quoted(name)}.{nearest(name, chosen.blueprint.phases)}")
                chosen.set_threads(name, THREADS.y.read(count))

    def read(self, member: int = 0) -> Reading:
        chosen = self._members[member]
        pools, stages = summary.columns(chosen.blueprint, chosen.run.samples[-1:])
        return Reading(
            time=chosen.now / TICKS,
            is_over=chosen.is_over,
            pool_queue=pools["queue"][0],
            pool_entered=pools["entered"][0],
            phase_queue=stages["queue"][0],
            phase_handled=stages["handled"][0],
            phase_busy=stages["busy_area"][0],
            phase_blocked=np.maximum(stages["held_area"][0] - stages["busy_area"][0], 0),
            phase_duty=stages["duty_area"][0],
            late=int(chosen.run.pools["late"].sum()),
        )

    def overdue(self, member: int = 0) -> int:
        """Records on their way that are already older than goal.freshness."""
        return summary.overdue(self._members[member].run)

    def results(self) -> list[Result]:
        """A result for each variant, up to now."""
        return [
            Result(variant[0].blueprint.scenario, "records", tuple(map(summary.outcome, variant)))
            for variant in self._variants
        ]

    def _events(self) -> int:
        return sum(int(member.run.clock[0]["effort"]) for member in self._members)
