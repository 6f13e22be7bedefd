"""Queueing theory's answers, and how often the intervals cover them."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from etlviz.analysis.answer import answer
from etlviz.engine import Result, run
from etlviz.engine.records import quantiles
from etlviz.scenario import change, load
from tests.chains import constant, exponential, single

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


def figure(data, key):
    group, _, rest = key.partition(".")
    for step in [group, *filter(None, rest.rsplit(".", 1))]:
        data = data[step]
    return data["mean"] if isinstance(data, dict) else data


@pytest.mark.parametrize("case", EXPECTED)
def test_known_case(case):
    scenario = load(CASES / case)
    data = (answer(scenario) if "bottleneck" in EXPECTED[case] else run(scenario)).to_json()
    for key, right in EXPECTED[case].items():
        assert figure(data, key) == pytest.approx(right["is"], rel=right.get("within")), key


def test_intervals_cover_the_right_answer_95_times_in_100():
    scenario = change(load(CASES / "erlang-c.yaml"), {("duration",): 100, ("warmup",): 5})
    outcomes = run(scenario, "records", 1000).outcomes + run(change(scenario, {("seed",): 2}), "records", 1000).outcomes
    results = [Result(scenario, "records", outcomes[start : start + 8]) for start in range(0, 2000, 8)]
    fewest, most = stats.binom.interval(0.99, len(results), 0.95)
    for pick, right in [
        (lambda result: result.throughput, 80),
        (lambda result: result.latency.mean, 0.0698216),
        (lambda result: result.pools["in"].mean_queue, 2.38573),
        (lambda result: result.phases["work.transform"].busy, 0.8),
    ]:
        assert fewest <= sum(pick(result).low <= right <= pick(result).high for result in results) <= most


def test_latency_percentiles_of_one_exponential_thread():
    latency = run(single({"rate": 50}, {"load": exponential("10ms")}, duration=4000), "records").latency
    for estimate, share in ((latency.p50, 0.5), (latency.p95, 0.95), (latency.p99, 0.99)):
        assert estimate.mean == pytest.approx(-math.log(1 - share) / 50, rel=0.015)


def test_constant_latency_is_exact():
    latency = run(single({"rate": 5}, {"load": constant("7ms", 50)}, duration=100), "records").latency
    assert [estimate.mean for estimate in vars(latency).values()] == pytest.approx([0.007] * 4)


@pytest.mark.parametrize(
    ("family", "cv", "exact"),
    [
        ("lognormal", 2, stats.lognorm(math.sqrt(math.log(5)), scale=5**-0.5)),
        ("lognormal", 0.1, stats.lognorm(math.sqrt(math.log(1.01)), scale=1.01**-0.5)),
        ("gamma", 2, stats.gamma(0.25, scale=4)),
    ],
)
def test_tables_follow_the_distribution_far_into_both_tails(family, cv, exact):
    low, high = quantiles.table(family, cv).reshape(2, -1)
    tails = 2.0 ** np.arange(-64, 0)
    assert high[::32] == pytest.approx(exact.isf(tails), rel=1e-3)
    assert low[::32] == pytest.approx(exact.ppf(tails), rel=1e-3)
