"""What a policy sees, and what a policy is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from etlviz.analysis.autoscaling.fleet import Counts
from etlviz.engine.estimate import Array
from etlviz.engine.records import Reading

Decision = Mapping[str, float] | Sequence[float] | np.ndarray


@dataclass(slots=True)
class Observation:
    """The present, and the interval that led up to it. Lists and arrays follow `phases` or `pools`."""

    phases: tuple[str, ...]
    pools: tuple[str, ...]
    threads: Counts  # paid for, whether started or not
    ready: Counts
    coming: tuple[tuple[float, Counts], ...]  # when `ready` will change, and to what
    before: Reading
    now: Reading

    @property
    def time(self) -> float:
        return self.now.time

    @property
    def elapsed(self) -> float:
        return self.now.time - self.before.time

    @property
    def queue(self) -> Array:
        """Records in front of each phase. For a pipeline's first phase, that is its backlog in the pool."""
        return self.now.phase_queue

    @property
    def pool_queue(self) -> Array:
        return self.now.pool_queue

    @property
    def arrival_rate(self) -> Array:
        """Records/s into each pool."""
        return (self.now.pool_entered - self.before.pool_entered) / (self.elapsed or 1)

    @property
    def rate(self) -> Array:
        """Records/s through each phase."""
        return (self.now.phase_handled - self.before.phase_handled) / (self.elapsed or 1)

    @property
    def on_duty(self) -> Array:
        """Each phase's mean threads that could work, which leaves out those starting and any outage."""
        return (self.now.phase_duty - self.before.phase_duty) / (self.elapsed or 1)

    @property
    def busy(self) -> Array:
        """Each phase's busy share of its threads' time on duty."""
        return self._share_of_duty(self.now.phase_busy - self.before.phase_busy)

    @property
    def blocked(self) -> Array:
        return self._share_of_duty(self.now.phase_blocked - self.before.phase_blocked)

    def _share_of_duty(self, seconds: Array) -> Array:
        duty = self.now.phase_duty - self.before.phase_duty
        return np.minimum(np.maximum(seconds, 0), duty) / np.maximum(duty, 1e-12)


class Policy(Protocol):
    """It may also have `starts_with`, the threads that are there at time 0 in place of the scenario's."""

    period: float  # seconds between decisions

    def decide(self, seen: Observation) -> Decision:
        """Threads for every phase in order, or for some by name. Fractions round up."""
