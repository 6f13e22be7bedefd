import asyncio
import dataclasses
import json
import pickle
import subprocess
import sys
import threading
import time
from decimal import Decimal

import numpy as np
import pytest

from etlviz.tracer import Crafted, Tracer, in_tracer
from etlviz.tracer.diff import differences

ARTICLE = """
tracer_happy_path:
  input_record:  "id,name,cost\\n1234,test name with single' quotes,1234.5"
  transform_output_record:
    id: 1234
    title_case_name: Test Name With Single' Quotes
    float_price: 1234.50
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace.jsonl"


@pytest.fixture
def tracer(path):
    with Tracer(path, every=10) as opened:
        yield opened


def events(path, kind):
    return [event for event in map(json.loads, path.read_text().splitlines()) if event["event"] == kind]


def test_importing_it_loads_nothing_heavy():
    code = "import sys, etlviz.tracer; print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "etlviz.tracer" in loaded
    assert loaded.isdisjoint({"numpy", "pandas", "scipy", "numba", "streamlit", "pydantic", "yaml", "etlviz.scenario"})


def test_every_nth_record_is_timed_once_across_threads(tracer, path):
    double = tracer.phase("a.transform", threads=8)(lambda record: 2 * record)
    sums = []
    workers = [threading.Thread(target=lambda: sums.append(sum(map(double, range(1000))))) for _ in range(8)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    tracer.close()
    assert sums == [999_000] * 8
    assert sorted(event["number"] for event in events(path, "time")) == list(range(0, 8000, 10))
    assert events(path, "stop")[0]["counts"] == {"a.transform": 8000}


def test_marking_a_phase_again_logs_its_new_threads(tracer, path):
    for threads in (2, np.int64(8), None):
        load = tracer.phase("load", threads)(lambda record: record)
        list(map(load, range(10)))
    assert [event["threads"] for event in events(path, "time")] == [2, 8, 8]


def test_waiting_counts_as_time_but_not_as_cpu(tracer, path):
    with tracer.phase("load").step():
        time.sleep(0.02)
    (timed,) = events(path, "time")
    assert timed["phase"] == "pipeline.load"
    assert timed["seconds"] >= 0.02 > 2 * timed["cpu"]


def test_a_generator_is_timed_for_its_own_work(tracer, path, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    @tracer.phase("transform")
    def split(record):
        for part in record:
            clock[0] += 1
            yield part

    for _ in split("abc"):
        clock[0] += 100
    assert events(path, "time")[0]["seconds"] == 3


def test_a_coroutine_is_timed_until_it_is_done(tracer, path):
    @tracer.phase("extract")
    async def fetch(record):
        await asyncio.sleep(0.01)
        return record

    assert asyncio.run(fetch(7)) == 7
    (timed,) = events(path, "time")
    assert timed["seconds"] >= 0.009
    assert timed["cpu"] is None


@pytest.mark.parametrize(("read_id", "found"), [(int, []), (str, [("id", "type", "1234 (int)", "'1234' (str)")])])
def test_a_tracer_from_yaml_passes_through_the_real_code(tracer, path, tmp_path, read_id, found):
    @tracer.phase("orders.transform")
    def transform(record):
        key, name, cost = record.splitlines()[1].split(",")
        return {"id": read_id(key), "title_case_name": name.title(), "float_price": float(cost)}

    (tmp_path / "tracers.yaml").write_text(ARTICLE)
    (crafted,) = tracer.send(tmp_path / "tracers.yaml")
    output = transform(record=pickle.loads(pickle.dumps(crafted)))
    assert output.record["float_price"] == 1234.5
    assert [tuple(row.values()) for row in events(path, "check")[0]["differences"]] == found
    assert not events(path, "time")


def test_methods_blocks_and_generators_take_tracers(tracer, path):
    class Reader:
        @tracer.phase("extract")
        def read(self, record):
            assert in_tracer()
            yield from record.split()

    transform = tracer.phase("transform")
    (crafted,) = tracer.send({"t": {"input_record": "a b", "extract_output_record": ["a", "b"]}})
    outputs = []
    for part in Reader().read(crafted):
        assert not in_tracer()
        with transform.step(part) as step:
            step.output = step.input.upper()
        outputs.append(step.output)
    assert [(type(output), output.record) for output in outputs] == [(Crafted, "A"), (Crafted, "B")]
    assert [check["differences"] for check in events(path, "check")] == [[], [], []]


@pytest.mark.parametrize(("expected", "kinds"), [({}, ["error"]), ({"transform_error": "ValueError"}, [])])
def test_an_error_is_logged_and_raised_as_for_a_real_record(tracer, path, expected, kinds):
    parse = tracer.phase("transform")(lambda record: int(record))
    with pytest.raises(ValueError, match="invalid literal"):
        parse(*tracer.send({"t": {"input_record": "x", **expected}}))
    assert [row["kind"] for row in events(path, "check")[0]["differences"]] == kinds
    assert not in_tracer()


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("t: {input_record: 1, lod_output_record: 1}", "'lod' is not one of the marked phases"),
        ("t: {input_record: 1, load_output_record: 1}", "could be any of: a.load, b.load"),
        ("t: {input_record: 1, output: 1}", "'output' should be input_record"),
        ("t: {a.load_output_record: 1}", "needs an input_record"),
        ("t: {input_record: 1}\nt: {input_record: 2}", "'t' is repeated"),
        ("t: !!python/name:os.getcwd", "constructor"),
        ("", "holds no tracers"),
    ],
)
def test_a_faulty_tracer_file_names_its_fault(tracer, path, tmp_path, written, message):
    tracer.phase("a.load"), tracer.phase("b.load")
    (tmp_path / "tracers.yaml").write_text(written)
    with pytest.raises(ValueError, match=message):
        tracer.send(tmp_path / "tracers.yaml")
    assert not events(path, "sent")


@dataclasses.dataclass
class Row:
    id: int


@pytest.mark.parametrize(
    ("expected", "actual", "found"),
    [
        ({"a": 1}, {"a": 1.0}, [("a", "type")]),
        ({"a": 1}, {"a": True}, [("a", "type")]),
        ({"a": 1.5}, {"a": Decimal("1.5")}, [("a", "type")]),
        ({"a": None}, {"b": None}, [("a", "missing"), ("b", "unexpected")]),
        ({"a": [{"b": 1}, 2]}, {"a": ({"b": 2},)}, [("a[0].b", "value"), ("a[1]", "missing")]),
        ({"id": 1}, Row(2), [("id", "value")]),
        ([0.3, float("nan")], [0.1 + 0.2, float("nan")], []),
        (123456789.01, 123456789.02, [("(record)", "value")]),
    ],
)
def test_differences_go_field_by_field(expected, actual, found):
    assert [(row["field"], row["kind"]) for row in differences(expected, actual)] == found


def test_a_new_run_does_not_continue_a_cut_off_line(path):
    path.write_text('{"event": "ti')
    Tracer(path).close()
    assert [json.loads(line)["event"] for line in path.read_text().splitlines()[1:]] == ["start", "stop"]


def test_a_full_disk_does_not_stop_the_pipeline(tracer, monkeypatch):
    class Full:
        closed = False

        def write(self, line):
            raise OSError("No space left on device")

    load = tracer.phase("load")(lambda record: record)
    with monkeypatch.context() as patch, pytest.warns(RuntimeWarning, match="losing events"):
        patch.setattr(tracer._log, "_file", Full())
        assert load(5) == 5
