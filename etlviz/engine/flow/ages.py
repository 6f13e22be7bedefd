"""How old records are at the targets: waits in backlogs where those decide it, short runs where they do not."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from etlviz.engine.estimate import Array
from etlviz.engine.flow import calm
from etlviz.engine.flow.calendar import Calendar
from etlviz.engine.flow.groups import Indices
from etlviz.engine.flow.journeys import Journeys
from etlviz.engine.flow.ledger import Entries
from etlviz.engine.flow.network import Network
from etlviz.engine.joins import unsteady_joins
from etlviz.engine.outcome import LATENCY_EDGES
from etlviz.scenario import Scenario

DOMINATES = 20  # a wait this many times a record's transit leaves chance no say
FEW = 0.02  # of the records; so few can go without a figure of their own
MOSTLY = 0.8
LOAD_BANDS = (0.6, 0.9)  # calm records, by the load that they met, are split here for one run each
QUANTILES = np.array([0.5, 0.95, 0.99])


@dataclass(frozen=True)
class Ages:
    latency: Array  # mean, p50, p95, p99
    error: Array  # relative, from short runs
    counts: Array
    age: Array  # [pool]
    late: Array  # [pool] records
    mean_queue: Array  # [pool] from chance, over the whole time
    peak_queue: Array  # [pool] from chance
    throughout: calm.Calm | None  # the one short run that stands for the whole time, if there is one


def _calm_loads(network: Network, history: Entries) -> Array:
    """The highest load in each span between events. NaN where it is not calm: records wait, bar a few in tight pools,
    or a stage is fed about as fast as it can go."""
    nodes = network.shape.nodes
    roomy = np.array([not node.tight for node in nodes])
    waiting = history.level[roomy[np.append(network.backlogs.of, network.unmatched.of)]].any(axis=0)
    is_fed = np.array([not node.tight and not node.preloaded for node in nodes])[network.out_of.of]
    loads = (np.diff(history.effort[is_fed]) / np.maximum(np.diff(history.time), 1e-300)).max(axis=0, initial=0)
    return np.where(waiting[1:] | waiting[:-1] | (loads > calm.NEARLY_FULL), np.nan, loads.round(6))


def _calm_runs(
    network: Network, calendar: Calendar, history: Entries, spans: Indices, loads: Array, records: Array
) -> list[tuple[Indices, calm.Calm]]:
    """Records in calm `spans`, in groups by load, each with its run. Nothing if any run cannot tell."""
    order = np.argsort(loads, kind="stable")
    shares = np.cumsum(records[order]) / records.sum()
    groups = [order] if np.ptp(loads) == 0 else np.split(order, np.searchsorted(shares, LOAD_BANDS))
    groups = sorted(filter(len, groups), key=lambda group: spans[group[len(group) // 2]])
    replay, runs = Calendar(calendar.scenario, network.shape, calendar.replication), []
    for group in groups:
        replay.advance(history.time[spans[group[len(group) // 2]]])
        if (run := calm.measure(calm.moment(network, replay, calm.EVENTS // len(groups)))) is None:
            return []
        runs.append((group, run))
    return runs


def _spread_like(counts: Array, size: int) -> Array:
    edges = np.append(LATENCY_EDGES, 2 * LATENCY_EDGES[-1])
    return np.interp((np.arange(size) + 0.5) / size, np.append(0, np.cumsum(counts)) / counts.sum(), edges)


class _Sample:
    """The sample records that reached targets after the warm-up. `doubt` is 0 where a record's age is known, and
    otherwise what it is taken to be below."""

    def __init__(self, samples: Journeys, warmup: float, blur: float, freshness: float) -> None:
        counted = (samples.moment >= warmup) & (samples.records > 0)
        self.target, self.moment = samples.target[counted], samples.moment[counted]
        self.records = samples.records[counted]
        self.age = (samples.wait + samples.transit)[counted]
        least = DOMINATES * np.maximum(samples.transit[counted], blur)
        self.doubt = np.where(self.age < least, least, 0)
        self.expected, self.late = self.age.copy(), (self.age > freshness).astype(float)

    @property
    def in_doubt(self) -> float:
        return float(self.records[self.doubt > 0].sum())

    @property
    def is_clear(self) -> bool:
        return self.in_doubt <= FEW * self.records.sum()

    def take_from(self, run: calm.Calm, chosen: Indices) -> None:
        self.age[chosen] = np.random.default_rng(0).permutation(_spread_like(run.counts, len(chosen)))
        self.expected[chosen] = np.where(np.isnan(run.age), run.latency[0], run.age)[self.target[chosen]]
        self.late[chosen] = 1 - np.nan_to_num(run.fresh_share, nan=1)[self.target[chosen]]

    def latency(self) -> Array:
        if not len(self.age):
            return np.full(4, np.nan)
        order, total = np.argsort(self.age), self.records.sum()
        places = np.searchsorted(np.cumsum(self.records[order]), QUANTILES * total).clip(max=len(order) - 1)
        figures = np.append(self.records @ self.expected / total, self.age[order[places]])
        return figures if self.is_clear else np.where(figures < self.doubt.max(), np.nan, figures)

    def by_pool(self, values: Any, pools: int) -> Array:
        return np.bincount(self.target, self.records * values, pools).astype(float)


def _settle_doubts(
    network: Network, calendar: Calendar, history: Entries, sample: _Sample, warmup: float
) -> list[tuple[calm.Calm, float]]:
    """Give calm records their ages from short runs. Returns each run with the share of the time that it stands for."""
    spans = np.searchsorted(history.time, sample.moment).clip(1, len(history.time) - 1) - 1
    loads = _calm_loads(network, history)[spans]
    calm_ones = np.flatnonzero((sample.doubt > 0) & ~np.isnan(loads))
    spans, records = spans[calm_ones], sample.records[calm_ones]
    if records.sum() <= MOSTLY * sample.in_doubt or unsteady_joins(calendar.scenario):
        return []
    seconds = np.diff(np.maximum(history.time, warmup))
    time_shares = seconds[spans] / seconds.sum() * records / np.bincount(spans, records)[spans]
    runs = _calm_runs(network, calendar, history, spans, loads[calm_ones], records)
    for group, run in runs:
        sample.take_from(run, calm_ones[group])
        sample.doubt[:] = 0
    return [(run, time_shares[group].sum()) for group, run in runs]


def _drift(scenario: Scenario, history: Entries) -> float:
    """How long chance alone makes records wait at a join of independent streams: about √n of its n records' gaps."""
    joins = [list(scenario.pools).index(name) for name in unsteady_joins(scenario)]
    matched = history.entered[joins, -1]
    return float((history.time[-1] / np.sqrt(matched[matched > 0])).max(initial=0))


def ages(network: Network, calendar: Calendar, history: Entries, samples: Journeys, warmup: float, blur: float) -> Ages:
    """`blur` is the time within which the history may have lost detail."""
    pools, freshness = network.shape.pools, calendar.scenario.goal.freshness or math.nan
    blur = max(blur, _drift(calendar.scenario, history) / 2)
    sample, runs = _Sample(samples, warmup, blur, freshness), []
    if not sample.is_clear and not blur and len(network.shape.stages) <= calm.MOST_STAGES:
        runs = _settle_doubts(network, calendar, history, sample, warmup)
    error = np.max([np.zeros(4), *(run.error for run, _ in runs)], axis=0)
    throughout = runs[0][0] if len(runs) == 1 and runs[0][1] > 1 - 1e-9 else None
    latency = throughout.latency if throughout else sample.latency()  # a run's own figures are finer than its bins
    bins = np.searchsorted(LATENCY_EDGES, sample.age, side="right").clip(1) - 1
    has_histogram = sample.is_clear and bool((sample.age < LATENCY_EDGES[-1]).all())
    loaded, expected, doubt, undecided, late = (
        sample.by_pool(values, pools)
        for values in (np.ones(1), sample.expected, sample.doubt, sample.doubt > freshness, sample.late)
    )
    return Ages(
        latency=np.where(error > calm.MOST_ERROR, np.nan, latency),
        error=error,
        counts=np.bincount(bins, sample.records, len(LATENCY_EDGES)).astype(float) * has_histogram,
        age=np.divide(expected, loaded, out=np.full(pools, np.nan), where=expected > doubt),
        late=np.where(undecided > FEW * loaded, np.nan, late),
        mean_queue=np.sum([np.zeros(pools), *(run.mean_queue * share for run, share in runs)], axis=0),
        peak_queue=np.max([np.zeros(pools), *(run.peak_queue for run, _ in runs)], axis=0),
        throughout=throughout,
    )
