"""How old records are at the targets: waits in backlogs where those decide it, short runs where they do not."""

import math
from dataclasses import dataclass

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


def ages(network: Network, calendar: Calendar, history: Entries, samples: Journeys, warmup: float) -> Ages:
    scenario, pools = calendar.scenario, network.shape.pools
    freshness = scenario.goal.freshness or math.nan
    counted = (samples.moment >= warmup) & (samples.records > 0)
    target, records, transit = samples.target[counted], samples.records[counted], samples.transit[counted]
    age = samples.wait[counted] + transit
    error, queues = np.zeros(4), np.zeros((2, pools))
    if not len(age):
        nothing = np.full(pools, np.nan)
        return Ages(error + np.nan, error, np.zeros(len(LATENCY_EDGES)), nothing, np.zeros(pools), *queues)
    expected, late = age.copy(), (age > freshness).astype(float)
    doubt = np.where(
        age < DOMINATES * transit, DOMINATES * transit, 0
    )  # an age is known, or only known to be below this
    runs = []
    if records @ (doubt > 0) > FEW * records.sum() and len(network.shape.stages) <= calm.MOST_STAGES:
        spans = np.searchsorted(history.time, samples.moment[counted]).clip(1, len(history.time) - 1) - 1
        loads = _calm_loads(network, history)[spans]
        calm_ones = np.flatnonzero((doubt > 0) & ~np.isnan(loads))
        if records[calm_ones].sum() > MOSTLY * (records @ (doubt > 0)) and not unsteady_joins(scenario):
            runs = _calm_runs(network, calendar, history, spans[calm_ones], loads[calm_ones], records[calm_ones])
        seconds = np.diff(np.maximum(history.time, warmup))
        for group, run in runs:
            chosen = calm_ones[group]
            age[chosen] = np.random.default_rng(0).permutation(_spread_like(run.counts, len(chosen)))
            expected[chosen] = np.where(np.isnan(run.age), run.latency[0], run.age)[target[chosen]]
            late[chosen] = 1 - np.nan_to_num(run.fresh_share, nan=1)[target[chosen]]
            in_span = np.bincount(spans[calm_ones], records[calm_ones], len(seconds))
            own_time = (seconds[spans[chosen]] * records[chosen] / in_span[spans[chosen]]).sum()
            queues[0] += run.mean_queue * own_time / seconds.sum()
            queues[1], error = np.maximum(queues[1], run.peak_queue), np.maximum(error, run.error)
        if runs:
            doubt[:] = 0

    order = np.argsort(age)
    places = np.searchsorted(np.cumsum(records[order]), QUANTILES * records.sum()).clip(max=len(age) - 1)
    latency = np.append(records @ expected / records.sum(), age[order[places]])
    if len(runs) == 1 and len(runs[0][0]) == len(age):
        latency = runs[0][1].latency.copy()
    is_clear = records @ (doubt > 0) <= FEW * records.sum()
    latency[(latency < doubt.max()) & ~is_clear | (error > calm.MOST_ERROR)] = np.nan
    bins = np.searchsorted(LATENCY_EDGES, age, side="right").clip(1) - 1
    loaded = np.bincount(target, records, pools)
    with np.errstate(all="ignore"):
        means, doubts = (np.bincount(target, records * values, pools) / loaded for values in (expected, doubt))
        undecided = np.bincount(target, records * (doubt > freshness), pools) > FEW * loaded
    return Ages(
        latency,
        error,
        np.bincount(bins, records, len(LATENCY_EDGES)) * is_clear,
        np.where(means > doubts, means, np.nan),
        np.where(undecided, np.nan, np.bincount(target, records * late, pools)),
        *queues,
    )
