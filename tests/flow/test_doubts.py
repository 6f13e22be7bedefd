"""Where steady flows cannot tell, the figure is empty, its interval says so, or a short run gives it."""

import pytest
from pytest import approx

from benchmarks.flow_accuracy import random_dag
from etlviz.analysis.answer import answer
from etlviz.engine import run
from etlviz.scenario import parse
from tests.chains import constant, exponential, single


def two_hour_load(**stop):
    return single({"records": 72e6}, {"load": constant("0.1ms")} | stop, goal={"finish_by": "3h"})


@pytest.mark.parametrize(
    "stop", [{"outages": [[7230, 14430]]}, {"load": constant("0.1ms", [[0, 1], [7230, 0], [14430, 1]])}]
)
def test_a_finish_just_before_a_planned_stop_is_no_promise(stop):
    found = answer(two_hour_load(**stop))
    finish = found.result.finish_time
    assert (finish.low, finish.mean, finish.high) == approx((0.98 * 7200, 7200, 1.02 * 7200 + 7200), rel=1e-3)
    assert [goal.met for goal in found.verdict.goals] == [None]


def test_a_finish_just_after_a_planned_stop_may_come_before_it():
    finish = run(two_hour_load(outages=[[7170, 14370]])).finish_time
    assert finish.low < 7170 < 14_400 < finish.high < 14_700


def test_a_stop_well_clear_of_the_finish_widens_nothing():
    finish = run(two_hour_load(outages=[[1000, 2000], [9000, 20_000]])).finish_time
    assert (finish.low, finish.high) == approx((0.98 * 8200, 1.02 * 8200), rel=1e-3)


def test_no_latency_is_given_where_chance_decides_the_wait_at_a_join():
    assert not run(random_dag(228), "flow").latency.p95.known


def test_no_latency_is_averaged_over_only_the_replications_with_a_backlog():
    result = run(random_dag(185), "flow", 3)
    assert sum(outcome.latency.p95 > 0 for outcome in result.outcomes) == 1
    assert not result.latency.p95.known


def test_blocking_under_light_load_is_the_record_engines():
    line = {"extract": constant("8ms", 2), "transform": exponential("24ms", 8), "load": exponential("60ms", 8, queue=2)}
    scenario = single({"rate": 100}, line, duration=2000)
    flow, records = (run(scenario, engine, 2).phases for engine in ("flow", "records"))
    for name, phase in records.items():
        assert flow[name].blocked.mean == approx(phase.blocked.mean, abs=0.01)


def test_a_pipeline_behind_a_full_pool_stays_blocked_once_its_source_has_run_dry():
    pools = {"in": {"records": 1e6}, "full": {"capacity": 1000}, "out": {}}
    lines = {
        "stuck": {"from": "in", "to": "full", "load": constant("1ms")},
        "drain": {"from": "in", "to": "out", "load": constant("1ms")},
        "late": {"from": "full", "to": "out", "load": constant("1ms", [[0, 0], [4000, 1]])},
    }
    scenario = parse({"pools": pools, "pipelines": lines})
    flow, records = (run(scenario, engine, 1).phases["stuck.load"].blocked.mean for engine in ("flow", "records"))
    assert (flow, records) == approx((1, 1), abs=0.001)


@pytest.mark.parametrize("engine", ["records", "flow"])
@pytest.mark.parametrize(("waits_for", "finish"), [("stuck", None), ("drain", 100)])
def test_a_pipeline_behind_a_full_pool_does_not_end_until_there_is_room(engine, waits_for, finish):
    pools = {"in": {"records": 100_000}, "full": {"capacity": 20}, "out": {}}
    lines = {
        "stuck": {"from": "in", "to": "full", "load": constant("1ms")},
        "drain": {"from": "in", "to": "out", "load": constant("1ms")},
        "late": {"from": "full", "to": "out", "load": constant("1ms"), "after": [waits_for]},
    }
    result = run(parse({"pools": pools, "pipelines": lines}), engine, 1)
    assert (result.finish_time and result.finish_time.mean) == (finish and approx(finish, rel=0.001))
    assert ("full" in result.stalled) == (finish is None)
