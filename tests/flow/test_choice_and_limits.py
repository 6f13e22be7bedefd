from contextlib import contextmanager

import pytest
from pytest import approx

from etlviz import pacing
from etlviz.engine import choose, run, run_many
from etlviz.scenario import InputError, change, parse, presets
from tests.chains import constant, single

LOAD = {"load": constant("1ms", 4)}


def line(pipelines, records):
    pools = {"p0": {"records": records}} | {f"p{i + 1}": {"capacity": 10**6} for i in range(pipelines - 1)}
    lines = {
        f"e{i}": {"from": f"p{i}", "to": f"p{i + 1}", "load": constant(1 / (2e5 - 100 * i))} for i in range(pipelines)
    }
    return parse({"pools": pools | {f"p{pipelines}": {}}, "pipelines": lines})


def test_small_runs_go_record_by_record_and_large_ones_flow():
    scenarios = [single({"records": count}, LOAD) for count in (10**9, 1000, 10**12)]
    results = run_many(scenarios, replications=1)
    assert [result.engine for result in results] == ["flow", "records", "flow"]
    assert [result.finish_time.mean for result in results] == approx([250_000, 0.25, 2.5e8])


def test_the_choice_does_not_depend_on_the_replications_asked_for():
    scenario = presets.load("kafka-backlog")
    assert {run(scenario, replications=numbers).engine for numbers in (1, range(2, 500), None)} == {"flow"}
    assert choose(change(presets.load("line"), {("replications",): 1000})) == "records"


def test_few_records_for_each_thread_go_record_by_record():
    assert choose(single({"records": 4 * 10**6}, {"load": {"threads": 100_000, "time": "1h"}})) == "records"
    assert choose(single({"records": 4 * 10**6}, {"load": {"threads": 100, "time": "1h"}})) == "flow"


def test_a_backlog_that_chance_decides_goes_record_by_record():
    assert [choose(single({"rate": rate}, LOAD, duration=2000)) for rate in (3000, 4000, 5000)] == [
        "flow",
        "records",
        "flow",
    ]


@pytest.mark.parametrize(("selectivity", "engine"), [(1, "flow"), (0.5, "records")])
def test_branches_that_can_lock_by_chance_go_record_by_record(selectivity, engine):
    pools = {"in": {"records": 10**7, "split": "copy"}, "both": {"merge": "join", "capacity": 1000}, "out": {}}
    branch = {"from": "in", "to": "both", "selectivity": selectivity, **LOAD}
    lines = {"a": branch, "b": branch, "write": {"from": "both", "to": "out", **LOAD}}
    assert choose(parse({"pools": pools, "pipelines": lines})) == engine


def test_an_unknown_engine_is_refused():
    with pytest.raises(InputError, match="auto, records, flow"):
        run(presets.load("line"), "fluid")


def test_a_thousand_pipelines_move_a_trillion_records():
    result = run(line(1000, 10**12))
    assert result.finish_time.mean == approx(10**12 / (2e5 - 100 * 999), rel=1e-6)
    assert result.pools["p999"].peak_queue.mean == approx(10**6)


@pytest.mark.parametrize(
    "scenario",
    [
        single({"records": 10**12}, LOAD | {"failures": {"mtbf": "10min", "mttr": "1s"}}),
        single({"rate": [[0, 1e6], [0.5, 0]], "repeat": "1s"}, LOAD, duration="365d"),
        single({"records": 10**12}, {"load": constant("1ms", background={"factor": 2, "every": 1, "lasts": 1})}),
    ],
)
def test_too_many_changes_are_refused_before_any_step(scenario, monkeypatch):
    monkeypatch.setattr("etlviz.engine.flow.running.Lanes", None)
    with pytest.raises(InputError, match="more often than the limit"):
        run(scenario)


@pytest.mark.parametrize("engine", ["auto", "records", "flow"])
@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"failures": {"mtbf": "1h", "mttr": 1}, "resume": "restart"}, r"pipelines.work: .* for ever.* 69.4 times its"),
        ({"failures": {"mtbf": "1us", "mttr": 0}}, "pipelines.work.failures: it would fail about"),
    ],
)
def test_failures_without_end_are_refused_by_name(engine, more, message):
    with pytest.raises(InputError, match=message):
        run(single({"records": 10**9}, LOAD | more), engine)


def test_a_starved_pipeline_has_little_to_redo():
    line = LOAD | {"failures": {"mtbf": "1h", "mttr": 1}, "resume": "restart"}
    assert run(single({"rate": [[0, 10], ["1d", 0]]}, line), "flow", 1).finish_time.mean == approx(86_400, rel=0.01)


def test_a_run_that_outgrows_its_estimate_is_stopped(monkeypatch):
    monkeypatch.setattr("etlviz.engine.flow.work.MOST_STEPS", 100)
    monkeypatch.setattr("etlviz.engine.flow.work.expected_steps", lambda scenario: 10)
    with pytest.raises(InputError, match="more often than the limit"):
        run(single({"records": 10**12}, LOAD | {"failures": {"mtbf": "10min", "mttr": "1s"}}), "flow", 1)


def test_a_long_history_is_thinned_without_changing_the_totals(monkeypatch):
    scenario = single({"rate": 3000}, LOAD | {"failures": {"mtbf": "1h", "mttr": "5min"}}, duration="10d")
    whole = run(scenario, "flow", 1)
    monkeypatch.setattr("etlviz.engine.flow.ledger.DETAILED_VALUES", 0)
    thinned = run(scenario, "flow", 1)
    assert thinned.throughput.mean == whole.throughput.mean
    assert thinned.pools["in"].peak_queue.mean == whole.pools["in"].peak_queue.mean
    assert thinned.pools["in"].mean_queue.mean == whole.pools["in"].mean_queue.mean
    assert (whole.latency.mean.known, thinned.latency.mean.known) == (True, False)


def test_a_run_takes_many_turns_and_can_be_cancelled():
    class Impatient(pacing.Pacer):
        turns = held = 0

        @contextmanager
        def turn(self):
            self.turns += 1
            if self.turns > 10:
                raise pacing.Cancelled
            self.held += 1
            try:
                yield
            finally:
                self.held -= 1

    scenario = single({"records": 10**12}, LOAD | {"failures": {"mtbf": "6h", "mttr": "1h"}})
    with pacing.paced(pacer := Impatient()), pytest.raises(pacing.Cancelled):
        run(scenario, "flow", 1)
    assert pacer.held == 0
