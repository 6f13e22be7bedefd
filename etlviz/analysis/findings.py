"""What is found out about a chain: the figures of a `Diagnosis`, and the words of a `Verdict`."""

from dataclasses import dataclass, field
from typing import Literal

State = Literal["keeps_up", "catches_up", "falls_behind", "flat_out", "finishes", "unfinished", "stalls", "idle"]
Obstacle = Literal["limit", "partitions", "skew", "peak", "knee", "records"]
Tone = Literal["good", "warning", "error"]


@dataclass(frozen=True)
class Backlog:
    """Source records waiting anywhere in the chain, where that changes with time."""

    peak: float
    peak_time: float
    final: float
    cleared_time: float | None  # past the duration it is projected; None if it never clears
    initial_cleared_time: float | None = None  # of a backlog from the start that is gone before the peak builds
    latest_cleared_time: float | None = None  # of the unluckiest run, where things fail or slow at random

    @property
    def done_time(self) -> float | None:
        """What a deadline asks about."""
        return self.initial_cleared_time or self.cleared_time

    @property
    def done_in_every_run(self) -> float | None:
        return self.latest_cleared_time or self.done_time


@dataclass(frozen=True)
class Pace:
    """How the chain as a whole is doing. Apart from throughput, rates and counts are in source records."""

    state: State
    throughput: float = 0.0  # at the targets, where copies count each time
    arrivals: float | None = None  # records/s that `headroom` refers to: at the tightest moment, if they vary
    headroom: float | None = None  # 0.25: arrivals could be 25% higher. Negative: they are more than it can take
    behind: float | None = None  # records/s by which the backlog grows
    backlog: Backlog | None = None
    finish_time: float | None = None  # past the duration in an unfinished run
    piling_up: str | None = None  # the pool whose queue grows fastest, in a chain that falls behind or runs flat out
    uneven_join: str | None = None  # a full join that one input fills faster than another can match


@dataclass(frozen=True)
class Remedy:
    """What other thread counts at the bottleneck would buy, or why more cannot help."""

    obstacle: Obstacle | None = None
    phase: str | None = None  # where the obstacle is
    limit: str | None = None  # the shared limit, when that is the obstacle
    threads: dict[str, int] = field(default_factory=dict)  # the counts that were tried, by phase
    pace: Pace | None = None  # with those counts, by simulation
    helps: bool = False


@dataclass(frozen=True)
class Diagnosis:
    """Names are PIPELINE.PHASE or a shared limit's. Until it is `confirmed` by experiment, it rests on loads."""

    pace: Pace
    bottleneck: str | None = None
    co_bottlenecks: tuple[str, ...] = ()
    remedy: Remedy | None = None
    next_limit: str | None = None  # the bottleneck once the present ones are out of the way
    next_pace: Pace | None = None  # how far the chain gets until then
    confirmed: bool = False

    @property
    def bottlenecks(self) -> tuple[str, ...]:
        return (self.bottleneck, *self.co_bottlenecks) if self.bottleneck else ()


@dataclass(frozen=True)
class GoalCheck:
    key: str  # in the scenario's goal
    met: bool | None  # None: too close to call, or no figure
    text: str


@dataclass(frozen=True)
class Verdict:
    """Plain text that holds users' names: escape it where it is shown."""

    tone: Tone
    headline: str  # the answer and what limits it, in one sentence
    advice: str = ""  # what more threads would buy, and what limits it next
    goals: tuple[GoalCheck, ...] = ()
    notes: tuple[str, ...] = ()
    steady_latency: bool = True  # if not, latency depends on how long the run is and must not be shown as a level

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.headline, self.advice, *(goal.text for goal in self.goals), *self.notes)))
