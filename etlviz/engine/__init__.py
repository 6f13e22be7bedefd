"""Scenarios in, results out."""

from collections.abc import Sequence
from typing import Literal

from etlviz.engine import pacing
from etlviz.engine.estimate import Estimate, band
from etlviz.engine.outcome import LATENCY_EDGES
from etlviz.engine.result import EngineName, Result
from etlviz.engine.timeline import Timeline
from etlviz.scenario import Scenario, require_runnable

Engine = Literal["auto", "records", "flow"]

__all__ = [
    "LATENCY_EDGES", "Engine", "EngineName", "Estimate", "Result", "Timeline", "band", "pacing", "prepare", "run",
    "run_many",
]  # fmt: skip


def prepare() -> None:
    """Compile the record engine, or load it from the cache. Safe to call from any thread, any number of times."""
    from etlviz.engine import records

    records.prepare()


def run_many(
    scenarios: Sequence[Scenario], engine: Engine = "auto", replications: int | range | None = None
) -> list[Result]:
    """One result for each scenario. `replications` is a count, or which ones (`range(2, 8)`); by default its own."""
    from etlviz.engine import records

    for scenario in scenarios:
        require_runnable(scenario)
    chosen = range(replications) if isinstance(replications, int) else replications
    return records.run_many(scenarios, chosen)


def run(scenario: Scenario, engine: Engine = "auto", replications: int | range | None = None) -> Result:
    return run_many([scenario], engine, replications)[0]
