"""A phase at one setting: so many working threads, slowed by so much."""

from dataclasses import dataclass
from functools import lru_cache

from etlviz.scenario import Phase


@dataclass(frozen=True, eq=False)
class Step:
    """`settle` hands out one object for each setting, so that steps are cheap cache keys."""

    kind: str
    phase: Phase  # with plain threads and times: no schedule, curve or background load
    threads: int
    selectivity: float  # applies as it ends
    own_time: float  # thread-seconds for a record, without its batch's overhead
    time: float  # and with its share of a full batch's
    capacity: float
    variance: float  # of a record's time, over the mean squared

    @property
    def lump(self) -> int:
        """Records that one thread holds."""
        return self.phase.batch.size if self.phase.batch else 1


def slowed(phase: Phase, threads: int, factor: float) -> Phase:
    """The phase with every time multiplied. It skips validation, as a slowed time may pass the limit on input."""
    batch, cache, cv = phase.batch, phase.cache, phase.noise.cv_at(threads)
    return phase.model_copy(
        update={
            "threads": threads,
            "curve": None,
            "background": None,
            "time": None if phase.uniform else float(phase.base_time(threads or 1)) * factor,
            "uniform": phase.uniform and (phase.uniform[0] * factor, phase.uniform[1] * factor),
            "noise": phase.noise.model_copy(update={"cv": cv}),
            "batch": batch and batch.model_copy(update={"overhead": batch.overhead * factor}),
            "cache": cache and cache.model_copy(update={"time": cache.time * factor}),
        }
    )


def variance(phase: Phase, threads: int) -> float:
    """The squared coefficient of variation of one record's time, cache hits included."""
    if phase.uniform:
        shortest, longest = phase.uniform
        spread = ((longest - shortest) / (longest + shortest)) ** 2 / 3
    else:
        spread = phase.noise.cv_at(threads) ** 2
    if not phase.cache:
        return spread
    hits, hit, miss = phase.cache.hit_rate, phase.cache.time, float(phase.base_time(threads or 1))
    mean = hits * hit + (1 - hits) * miss
    return max((hits * hit**2 + (1 - hits) * miss**2 * (1 + spread)) / mean**2 - 1, 0) if mean else 0.0


@lru_cache(maxsize=50_000)
def settle(kind: str, phase: Phase, threads: int, selectivity: float = 1.0, slowdown: float = 1.0) -> Step:
    plain = slowed(phase, threads, slowdown)
    time = max(float(plain.mean_time(threads)), 1e-9)
    overhead = plain.batch.overhead / plain.batch.size if plain.batch else 0.0
    capacity = float(plain.capacity(threads))
    return Step(kind, plain, threads, selectivity, time - overhead, time, capacity, variance(plain, threads))


def passages(steps: tuple[Step, ...]) -> list[float]:
    """Records through each step for one record into the first."""
    counts = [1.0]
    for step in steps[:-1]:
        counts.append(counts[-1] * step.selectivity)
    return counts
