import random

import numpy as np
import pytest
from pytest import approx

from benchmarks.flow_accuracy import differences, random_dag
from etlviz.engine import run, run_many
from etlviz.scenario import change, phase_path, presets, wiring
from tests.chains import ALL_FEATURES, random_chain


def _assert_conserved(result):
    scenario, wires = result.scenario, wiring(result.scenario)
    outcome = result.outcomes[0]
    handled = dict(zip(scenario.phases, outcome.phases.handled, strict=True))
    waiting = dict(zip(scenario.phases, outcome.counters.phase_queue[-1], strict=True))
    first = {name: f"{name}.{next(iter(line.phases))}" for name, line in scenario.pipelines.items()}
    for (name, pool), entered in zip(scenario.pools.items(), outcome.pools.entered, strict=True):
        readers = wires.outputs[name]
        if pool.split == "compete" and readers:
            left = sum(handled[first[line]] for line in readers) + waiting[first[readers[0]]]
            assert left == approx(entered, rel=1e-6, abs=1e-3)
        for line in readers if pool.split != "compete" else ():
            share = scenario.pipelines[line].share or 1
            assert handled[first[line]] + waiting[first[line]] == approx(share * entered, rel=1e-6, abs=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_a_random_chain_keeps_its_books(seed):
    scenario = random_chain(random.Random(seed), seconds=1e4, most_pools=5, features=ALL_FEATURES if seed % 3 else ())
    result = run(scenario, "flow", 1)
    _assert_conserved(result)
    assert scenario.duration or bool(result.finish_time) != bool(result.stalled)
    for phase in result.phases.values():
        assert phase.busy.mean + phase.blocked.mean + phase.idle.mean == approx(1)
    for name, pool in scenario.pools.items():
        assert result.pools[name].peak_queue.mean <= (pool.capacity or np.inf) * (1 + 1e-6)
    assert all(np.isfinite(series).all() for series in vars(result.timeline).values())


def test_a_chain_whose_only_records_leave_a_tight_pool_at_the_end():
    result = run(random_chain(random.Random(674), seconds=5000, most_pools=10, features=("limits",)), "flow", 1)
    assert result.pools["p2"].entered.mean < 100
    _assert_conserved(result)


@pytest.mark.parametrize("seed", [*range(8), 299, 2145])
def test_flow_agrees_with_the_record_engine(seed):
    """In 299 a shared thread serves both ends of a roomy pool. In 2145 a stall holds only a few records."""
    scenario = random_dag(seed)
    flow, records = (run(scenario, engine, 3) for engine in ("flow", "records"))
    found = differences(flow, records)
    assert bool(flow.stalled) == bool(records.stalled)
    assert set(flow.stalled) <= set(records.stalled)
    for figure, most in {"throughput": 0.02, "finish time": 0.02, "peak backlog": 0.05}.items():
        assert not found.get(figure, 0) > most, figure


def test_a_result_does_not_depend_on_its_batch():
    base = change(presets.load("nightly-batch"), {("pipelines", "lines", "failures"): {"mtbf": "2h", "mttr": "10min"}})
    others = [change(base, {phase_path("lines.load", "threads"): threads}) for threads in (2, 9)]
    together = run_many([others[0], presets.load("daily-peak"), base, others[1]], "flow", range(4))[2]
    in_parts = run(base, "flow", range(1)).merged(run(base, "flow", range(1, 4)))
    assert together.to_json() == in_parts.to_json()
    assert len(set(together.finish_time.values)) > 1


def test_intervals_include_the_model_error():
    finish = run(presets.load("nightly-batch"), "flow").finish_time
    assert finish.mean == approx(400e6 / 16_000, rel=1e-4)
    assert finish.low < 0.985 * finish.mean < 1.015 * finish.mean < finish.high
