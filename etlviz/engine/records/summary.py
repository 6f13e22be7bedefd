"""A replication's arrays, read as an outcome."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etlviz.engine.estimate import Array, quotient
from etlviz.engine.outcome import (
    LATENCY_EDGES,
    Counters,
    Latency,
    LimitFigures,
    Outcome,
    PhaseFigures,
    PipelineFigures,
    PoolFigures,
    Totals,
)
from etlviz.engine.records import stalls
from etlviz.engine.records.blueprint import Blueprint
from etlviz.engine.records.kernel import state
from etlviz.engine.records.kernel.pools import LATENCY_BITS
from etlviz.engine.records.kernel.state import POOL_COLUMNS, STAGE_COLUMNS, TICKS, Run
from etlviz.engine.records.replication import Replication

Columns = dict[str, Array]


def columns(blueprint: Blueprint, rows: Array) -> tuple[Columns, Columns]:
    """Rows of samples as named [time, pool] and [time, phase] arrays, with areas in seconds."""
    split = 1 + len(POOL_COLUMNS) * len(blueprint.pools)
    pools, stages = (
        {name: block[:, at :: len(names)] / (TICKS if "area" in name else 1) for at, name in enumerate(names)}
        for block, names in ((rows[:, 1:split], POOL_COLUMNS), (rows[:, split:], STAGE_COLUMNS))
    )
    for index, (name, pool) in enumerate(blueprint.scenario.pools.items()):
        if pool.records == "unlimited":  # nothing waits there: a record comes into being when it is first taken
            firsts = [blueprint.links[blueprint.link_of[line]]["first"] - 1 for line in blueprint.wires.outputs[name]]
            pools["queue"][:, index] = pools["queue_area"][:, index] = stages["queue"][:, firsts] = 0
            taken = stages["handled"][:, firsts]
            pools["entered"][:, index] = taken.max(axis=1) if pool.split == "copy" else taken.sum(axis=1)
    return pools, stages


def _limit_use(blueprint: Blueprint, stages: Columns) -> Array:
    used = np.zeros((len(stages["handled"]), len(blueprint.limits)))
    for index, limit in enumerate(blueprint.scenario.limits.values()):
        members = [blueprint.stage_of[name] - 1 for name in limit.phases]
        used[:, index] = stages["handled" if limit.rate else "busy_area"][:, members].sum(axis=1)
    return used


def _counters(run: Run, blueprint: Blueprint) -> Counters:
    taken = run.samples[: run.clock[0]["samples"]]
    rows = np.vstack([taken[taken[:, 0] < run.samples[-1, 0]], run.samples[-1]])
    pools, stages = columns(blueprint, rows)
    return Counters(
        times=rows[:, 0] / TICKS,
        pool_queue=pools["queue"],
        pool_entered=pools["entered"],
        phase_queue=stages["queue"],
        phase_handled=stages["handled"],
        phase_busy=stages["busy_area"],
        phase_blocked=np.maximum(stages["held_area"] - stages["busy_area"], 0),
        phase_duty=stages["duty_area"],
        limit_used=_limit_use(blueprint, stages),
    )


def _latency(run: Run, counts: NDArray[Any]) -> Latency[float]:
    total = counts.sum()
    if not total:
        return Latency(math.nan, math.nan, math.nan, math.nan)
    cumulative, wanted = np.cumsum(counts), np.array([0.5, 0.95, 0.99]) * total
    bins = np.searchsorted(cumulative, wanted)
    doubling, cell = np.divmod(bins, 1 << LATENCY_BITS)
    inside = 1 - (cumulative[bins] - wanted) / counts[bins]
    points = 2.0**doubling * (1 + (cell + inside) / (1 << LATENCY_BITS))
    points = np.clip(points, run.clock[0]["least_latency"], run.clock[0]["most_latency"]) / TICKS
    return Latency(run.pools["age_sum"].sum() / total / TICKS, *points.tolist())


def overdue(run: Run) -> int:
    """Records on their way, waiting or in hand, that are already older than the freshness target."""
    born_before, slots = run.clock[0]["now"] - run.clock[0]["freshness"], run.slots[: run.clock[0]["fresh_slot"]]
    count = int(((slots["kind"] == state.WORK) & (slots["birth"] < born_before)).sum())
    for backlog in run.backlogs[run.backlogs["length"] > 0] if born_before > 0 else ():
        cohorts = run.cohorts[backlog["start"] + ((backlog["head"] + np.arange(backlog["length"])) & backlog["mask"])]
        count += int(cohorts["count"][(cohorts["birth"] >= 0) & (cohorts["birth"] < born_before)].sum())
    return count


def _pipelines(links: NDArray[Any], stages: NDArray[Any], now: int) -> PipelineFigures[Array]:
    return PipelineFigures(
        start_time=np.where(links["started"] >= 0, links["started"] / TICKS, np.nan),
        finish_time=np.where(links["ended"], links["ended_at"] / TICKS, np.nan),
        uptime=1 - quotient(links["down_time"], now),
        failures=links["failures"].astype(float),
        repairs=links["failures"] - (links["up"] == 0).astype(float),
        exposed_time=np.where(stages["fallible"][links["first"]], links["exposed_time"] / TICKS, np.nan),
        repair_time=links["repair_time"] / TICKS,
        redone_time=links["redone_time"] / TICKS,
        redone_records=links["redone_records"].copy(),
        recovery_points=links["points"].astype(float),
        recovery_points_used=links["points_used"].astype(float),
    )


def _missing_share(replication: Replication, is_target: NDArray[np.bool_]) -> float:
    if replication.status != state.FINISHED or not replication.blueprint.scenario.goal.finish_by:
        return math.nan
    if replication.entered_by_deadline is None:
        return 0.0
    loaded = replication.run.pools["entered"][is_target].sum()
    return float(quotient(loaded - replication.entered_by_deadline[is_target].sum(), loaded))


def outcome(replication: Replication) -> Outcome:
    run, blueprint, now = replication.run, replication.blueprint, replication.now
    scenario, finished = blueprint.scenario, replication.status == state.FINISHED
    # A run that is over before its warm-up is has nothing else to show, so its figures cover all of it.
    start, limits_then = replication.at_warmup or (np.zeros_like(run.samples[-1]), blueprint.limits)
    pools, stages = columns(blueprint, np.vstack([start, run.samples[-1]]))
    span = (now - start[0]) / TICKS
    pool_gain, gain = ({name: both[1] - both[0] for name, both in group.items()} for group in (pools, stages))

    is_target = run.pools["reader_count"] == 0
    unlimited = np.array([pool.records == "unlimited" for pool in scenario.pools.values()])
    backlog = np.array([pool.backlog for pool in scenario.pools.values()])
    loaded = np.where(is_target, pool_gain["entered"], 0)
    busy, held = (np.clip(quotient(gain[name], gain["duty_area"]), 0, 1) for name in ("busy_area", "held_area"))
    used = quotient(np.diff(_limit_use(blueprint, stages), axis=0)[0], span)
    spent = quotient((run.limits["spent"] - limits_then["spent"]) / TICKS, span)
    waiting_late = overdue(run)
    replicas = run.links["replicas"][run.stages["link"][1:]]
    late = run.pools["late"] if scenario.goal.freshness else np.full(len(run.pools), np.nan)
    return Outcome(
        totals=Totals(
            throughput=float(quotient(loaded.sum(), span)),
            finish_time=now / TICKS if finished else math.nan,
            end_time=now / TICKS,
            thread_hours=float(run.stages["paid_area"][1:] @ replicas) / TICKS / 3600,
            late_share=float(quotient(late.sum() + waiting_late, loaded.sum() + waiting_late, math.nan)),
            missing_share=_missing_share(replication, is_target),
        ),
        latency=_latency(run, run.latencies),
        latency_counts=run.latencies.reshape(len(LATENCY_EDGES), -1).sum(axis=1).astype(float),
        pools=PoolFigures(
            throughput=quotient(pool_gain["entered"] + (0 if replication.at_warmup else backlog), span),
            mean_queue=quotient(pool_gain["queue_area"], span),
            peak_queue=np.where(unlimited, 0, np.maximum(run.pools["peak"], pools["queue"][1])),
            final_queue=pools["queue"][1],
            age=quotient(run.pools["age_sum"] / TICKS, loaded, math.nan),
            fresh_share=1 - quotient(late, loaded, math.nan),
            entered=pools["entered"][1] + backlog,
            unmatched=run.pools["unmatched"].astype(float),
            reference=run.pools["reference"].astype(float),
        ),
        phases=PhaseFigures(
            busy=busy,
            blocked=np.maximum(held - busy, 0),
            idle=1 - np.maximum(held, busy),
            throughput=quotient(gain["handled"], span),
            busy_time=stages["busy_area"][1],
            handled=stages["handled"][1],
        ),
        pipelines=_pipelines(run.links, run.stages, now),
        limits=LimitFigures(np.minimum(np.where(run.limits["cost"] > 0, spent, used / run.limits["threads"]), 1), used),
        counters=_counters(run, blueprint),
        stalled=() if finished else stalls.stalled_pools(run, blueprint),
    )
