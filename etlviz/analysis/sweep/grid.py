"""The points of a grid, and a row of figures for each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from etlviz import pacing
from etlviz.analysis.diagnosis import glance
from etlviz.analysis.sweep.settings import MOST_POINTS, Axis, Setting
from etlviz.analysis.verdict import verdict
from etlviz.engine import Engine, Result, choose, run_many
from etlviz.scenario import InputError, Scenario, change, require_runnable
from etlviz.scenario.errors import quoted

Point = tuple[Any, ...]
Row = dict[str, Any]

_ESTIMATES = ("throughput", "finish_time", "latency_mean", "latency_p50", "latency_p95", "latency_p99", "peak_queue")
FIGURES = (
    *("state", "likely_bottleneck", "headroom", "meets_goal", "total_threads", "thread_hours"),
    *(name + end for name in _ESTIMATES for end in ("", "_low", "_high")),
    *("steady_latency", "engine", "error"),
)
_FLOW_POINTS_AT_ONCE = 16  # the flow engine advances them together


@dataclass(frozen=True)
class Grid:
    scenario: Scenario
    axes: tuple[Axis, ...]
    engine: Engine = "auto"

    def __post_init__(self) -> None:
        require_runnable(self.scenario)
        paths = [axis.setting.path for axis in self.axes]
        for axis in self.axes:
            if paths.count(axis.setting.path) > 1:
                raise InputError(f"{quoted(axis.setting.name)} is varied twice")
        if self.size > MOST_POINTS:
            raise InputError(f"the grid has {self.size:,} points; the limit is {MOST_POINTS:,}")

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    @property
    def columns(self) -> list[str]:
        return [*(axis.setting.name for axis in self.axes), *FIGURES]

    def jobs(self) -> Iterator["Job"]:
        """The same pieces wherever they run, so that the figures are too. The last setting changes fastest."""
        engine = choose(self.scenario) if self.engine == "auto" else self.engine
        points = product(*(axis.values for axis in self.axes))
        bare = self.scenario.model_copy(update={"pinned": {}})
        while some := tuple(islice(points, _FLOW_POINTS_AT_ONCE if engine == "flow" else 1)):
            yield Job(bare, tuple(axis.setting for axis in self.axes), some, self.engine)


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    settings: tuple[Setting, ...]
    points: tuple[Point, ...]
    engine: Engine

    def rows(self) -> list[Row]:
        """A point that is refused gets the reason in place of its figures."""
        names = [setting.name for setting in self.settings]
        found = self._figures(self.points)
        return [
            dict(zip(names, point, strict=True)) | dict.fromkeys(FIGURES) | figures
            for point, figures in zip(self.points, found, strict=True)
        ]

    def _figures(self, points: Sequence[Point]) -> list[Row]:
        paths = [setting.path for setting in self.settings]
        try:
            with pacing.part(0, 0):
                scenarios = [change(self.scenario, dict(zip(paths, point, strict=True))) for point in points]
                return [_figures_of(result) for result in run_many(scenarios, self.engine)]
        except InputError as error:
            return [{"error": str(error)}] if len(points) == 1 else [self._figures([point])[0] for point in points]


def _figures_of(result: Result) -> Row:
    found = glance(result)
    said = verdict(result, found)
    goals = [goal.met for goal in said.goals]
    fullest = max((pool.peak_queue for pool in result.pools.values()), key=lambda queue: queue.mean)
    estimates = (result.throughput, result.finish_time, *vars(result.latency).values(), fullest)
    row: Row = {
        "state": found.pace.state,
        "likely_bottleneck": found.bottleneck,
        "headroom": found.pace.headroom,
        "meets_goal": False if False in goals else None if None in goals or not goals else True,
        "total_threads": result.scenario.total_threads,
        "thread_hours": result.totals.thread_hours.mean,
        "steady_latency": said.steady_latency,
        "engine": result.engine,
    }
    for name, estimate in zip(_ESTIMATES, estimates, strict=True):
        if estimate and estimate.known:
            row |= {
                name: float(estimate.mean),
                f"{name}_low": float(estimate.low),
                f"{name}_high": float(estimate.high),
            }
    return row
