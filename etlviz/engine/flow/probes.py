"""Short record-level runs of small pieces of a chain, and a bounded memory of what they showed."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from math import prod
from threading import Lock
from typing import Any, Generic, TypeVar

import numpy as np

from etlviz import pacing
from etlviz.engine import records
from etlviz.engine.flow import turns
from etlviz.engine.flow.steps import Step, passages
from etlviz.engine.outcome import Outcome
from etlviz.engine.result import Result
from etlviz.scenario import Limit, Pipeline, Pool, Scenario

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

WARMUP_SHARE = 0.15
TURNOVERS = 30  # a run lasts long enough to replace the records in hand this many times
MOST_EVENTS = 2_000_000
PARTS = 16  # of a run, whose spread gives its standard error
UNLIMITED, PLAIN = Pool(records="unlimited"), Pool()


class Memory(Generic[Key, Value]):
    """Like `lru_cache`, but it works out all that is missing in one batch."""

    def __init__(self, work_out: Callable[[list[Key]], Sequence[Value]], size: int) -> None:
        self._work_out, self._size = work_out, size
        self._known: OrderedDict[Key, Value] = OrderedDict()
        self._lock = Lock()

    def __call__(self, keys: Sequence[Key]) -> list[Value]:
        with self._lock:
            found = {key: self._known[key] for key in keys if key in self._known}
        if missing := [key for key in dict.fromkeys(keys) if key not in found]:
            found.update(zip(missing, self._work_out(missing), strict=True))
        with self._lock:
            for key, value in found.items():
                self._known[key] = value
                self._known.move_to_end(key)
            while len(self._known) > self._size:
                self._known.popitem(last=False)
        return [found[key] for key in keys]


def pipeline(steps: Sequence[Step], source: str, target: str, share: float | None = None) -> Pipeline:
    phases: dict[str, Any] = {step.kind: step.phase for step in steps}
    if steps[0].phase.queue:
        phases[steps[0].kind] = steps[0].phase.model_copy(update={"queue": 0})
    selectivity = prod(step.selectivity for step in steps)
    return Pipeline.model_construct(source=source, target=target, share=share, selectivity=selectivity, **phases)


def piece(
    pools: Mapping[str, Pool], pipelines: Mapping[str, Pipeline], limits: Mapping[str, Limit], duration: float
) -> Scenario:
    """Names and the seed are fixed, so that two what-ifs see the same random numbers and differ smoothly."""
    return Scenario.model_construct(
        pools=dict(pools),
        pipelines=dict(pipelines),
        limits=dict(limits),
        duration=duration,
        warmup=WARMUP_SHARE * duration,
    )


def run(pieces: Sequence[Scenario], replications: int = 1) -> list[Result]:
    if not pieces:
        return []
    with turns.released(), pacing.part(0, 0):
        return records.run_many(pieces, range(replications))


def settling_time(steps: tuple[Step, ...], rate: float) -> float:
    """How long a run of these steps at this rate must last to forget its empty start."""
    counts = passages(steps)
    held = sum(step.threads * step.lump / count for step, count in zip(steps, counts, strict=True) if count)
    return TURNOVERS * held / rate


def measured_rate(steps: tuple[Step, ...], outcome: Outcome, first: int = 0) -> tuple[float, float]:
    """The rate into these steps, which are the run's phases from `first` on, and its relative standard error.

    A busy phase's share of time is a far less noisy measure of it than the count.
    """
    counters, busy = outcome.counters, outcome.phases.busy[first : first + len(steps)]
    place = int(busy.argmax())
    step = steps[place]
    if busy[place] > 0.7 and not (step.phase.batch and step.phase.batch.max_wait is not None):
        taken = counters.phase_busy[:, first + place] / step.time / passages(steps)[place]
    else:
        taken = counters.phase_handled[:, first]
    edges = np.linspace(WARMUP_SHARE, 1, PARTS + 1) * counters.times[-1]
    rates = np.diff(np.interp(edges, counters.times, taken)) / np.diff(edges)
    mean = float(rates.mean())
    return mean, float(rates.std(ddof=1)) / PARTS**0.5 / mean if mean else 0.0
