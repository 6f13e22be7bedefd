"""etlviz as a library: a scenario in, pandas tables and Plotly figures out."""

import os
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from etlviz.analysis.answer import Answer, answer
from etlviz.charts import results
from etlviz.engine import Engine, Result, tables
from etlviz.scenario import InputError, Scenario, change, load, parse

__all__ = ["InputError", "Scenario", "Simulation", "change", "load", "simulate"]

_CHARTS = (results.queues, results.throughput, results.time_shares, results.bottleneck_over_time, results.latency)


@dataclass(frozen=True, repr=False)
class Simulation:
    answer: Answer

    def __repr__(self) -> str:
        return self.verdict

    @property
    def verdict(self) -> str:
        return self.answer.verdict.text

    @property
    def bottleneck(self) -> str | None:
        return self.answer.diagnosis.bottleneck

    @property
    def result(self) -> Result:
        return self.answer.result

    @property
    def summary(self) -> pd.DataFrame:
        """Throughput, finish time and latency, with their 95% intervals."""
        return tables.summary(self.result)

    @property
    def pools(self) -> pd.DataFrame:
        return tables.means(self.result.pools)

    @property
    def phases(self) -> pd.DataFrame:
        return tables.means(self.result.phases)

    @property
    def table(self) -> pd.DataFrame:
        """Every figure with its interval, one to a row."""
        return tables.long_table(self.result)

    @property
    def figures(self) -> dict[str, go.Figure]:
        """The dashboard's charts: queues, throughput, time_shares, bottleneck_over_time and latency."""
        named = {self.result.scenario.name: self.result}
        return {chart.__name__: go.Figure(chart(named)) for chart in _CHARTS}


def simulate(scenario: Scenario | dict[str, Any] | str | os.PathLike[str], engine: Engine = "auto") -> Simulation:
    """Simulate a scenario, its plain data, a file or a preset, and diagnose it."""
    given = parse(scenario) if isinstance(scenario, Scenario | dict) else load(scenario)
    return Simulation(answer(given, engine))
