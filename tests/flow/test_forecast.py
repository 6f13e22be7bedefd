import numpy as np
import pytest
from pytest import approx

from etlviz.engine import run
from etlviz.engine.flow import Forecaster
from etlviz.scenario import parse
from tests.chains import constant, exponential, single


def two_stages(middle, **top):
    lines = {
        "first": {"from": "in", "to": "mid", "selectivity": 0.5, "load": constant("10ms")},
        "second": {"from": "mid", "to": "out", "load": constant("100ms")},
    }
    return parse({"pools": {"in": {"rate": 1}, "mid": middle, "out": {}}, "pipelines": lines, "duration": 1, **top})


def test_each_plan_gets_its_own_backlogs():
    plans = [[[1, 1], [1, 1]], [[4, 20], [0, 20]]]
    queues = Forecaster(two_stages({})).backlogs([1000, 50], [[200, 0, 0], [0, 0, 0]], plans, interval=10)
    assert queues == approx(np.array([[[2000, 450, 0], [1000, 850, 0]], [[0, 0, 0], [0, 0, 0]]]))


def test_a_full_pool_pushes_the_backlog_upstream():
    queues = Forecaster(two_stages({"capacity": 100})).backlogs([1000, 0], [[0, 0, 0]], [[[1, 1]]], interval=10)
    assert queues[0, 0] == approx([1000 - 2 * (100 + 100), 100, 0])


def test_a_shared_limit_holds_whatever_the_plan():
    scenario = two_stages({}, limits={"db": {"phases": ["first.load", "second.load"], "rate": 30}})
    queues = Forecaster(scenario).backlogs([1000, 0], [[0, 0, 0]], [[[8, 8]], [[50, 50]]], interval=10)
    assert queues[:, 0] == approx(np.array([[800, 0, 0], [800, 0, 0]]))


def test_the_blocking_formula_is_exact_for_two_exponential_threads():
    scenario = single({"rate": 1}, {"extract": exponential("10ms"), "load": exponential("10ms", queue=3)}, duration=1)
    assert Forecaster(scenario).capacities([1, 1]) == approx([100 * 5 / 6], rel=0.001)


@pytest.mark.parametrize(("threads", "cv", "queue"), [(4, 0.5, 0), (16, 0.8, 0), (8, 1, 8), (64, 0.5, 0)])
def test_the_blocking_formula_is_near_the_record_engine(threads, cv, queue):
    phase = {"threads": threads, "time": threads / 1000, "noise": {"cv": cv}}
    line = {"extract": phase, "transform": phase | {"queue": queue}}
    scenario = single({"records": "unlimited"}, line, duration=100)
    measured = run(scenario, "records", 1).throughput.mean
    assert Forecaster(scenario).capacities([threads, threads]) == approx([measured], rel=0.04)
