import pytest
from pytest import approx

from etlviz.engine import run
from etlviz.engine.flow import capacities
from tests.chains import exponential, single


def test_the_blocking_formula_is_exact_for_two_exponential_threads():
    scenario = single({"rate": 1}, {"extract": exponential("10ms"), "load": exponential("10ms", queue=3)}, duration=1)
    assert capacities(scenario, [1, 1]) == approx([100 * 5 / 6], rel=0.001)


@pytest.mark.parametrize(("threads", "cv", "queue"), [(4, 0.5, 0), (16, 0.8, 0), (8, 1, 8), (64, 0.5, 0)])
def test_the_blocking_formula_is_near_the_record_engine(threads, cv, queue):
    phase = {"threads": threads, "time": threads / 1000, "noise": {"cv": cv}}
    line = {"extract": phase, "transform": phase | {"queue": queue}}
    scenario = single({"records": "unlimited"}, line, duration=100)
    measured = run(scenario, "records", 1).throughput.mean
    assert capacities(scenario, [threads, threads]) == approx([measured], rel=0.04)
