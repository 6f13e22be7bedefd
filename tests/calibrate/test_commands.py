import json
import sqlite3
import sys
from contextlib import closing

import pytest
import yaml

from etlviz.cli import main
from etlviz.scenario import Phase, load, problems
from examples.orders import chain, work
from examples.orders.store import running_store


@pytest.fixture
def etlviz(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["etlviz", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_fit_prints_json_or_settings_to_paste(etlviz, tmp_path):
    (tmp_path / "runs.csv").write_text("[red]a,b\n1,20\n4,50\n16,80")
    status, out, _ = etlviz("fit", tmp_path / "runs.csv", "--x", "[red]a", "--y", "b", "--json")
    fit = json.loads(out)["fits"]["rational"]
    assert (status, json.loads(out)["best"]) == (0, "rational")
    assert (fit["t_max"], fit["k"], fit["rmse"]) == pytest.approx((100, 4, 0), abs=1e-3)
    _, out, _ = etlviz("fit", tmp_path / "runs.csv")
    assert "'[red]a'" in out
    assert Phase(**yaml.safe_load(out[out.index("# For the phase") :])).capacity(4) == pytest.approx(50)


@pytest.mark.parametrize("command", ["fit", "trace"])
def test_a_refusal_is_one_line_and_status_2(etlviz, tmp_path, command):
    (tmp_path / "words.txt").write_text("nothing to see")
    status, out, error = etlviz(command, tmp_path / "words.txt")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert "words.txt" in error


@pytest.fixture(scope="module")
def port():
    with running_store() as found:
        yield found


def test_the_example_chain_runs_passes_its_tracers_and_calibrates(etlviz, tmp_path, port):
    log, database = tmp_path / "trace.jsonl", tmp_path / "orders.db"
    chain.run(port, (14, 1, 2, 1, 2), "xz", 0.2, log, database)
    with closing(sqlite3.connect(database)) as connection:
        rows, tracers = connection.execute("SELECT count(*), sum(name LIKE 'Test%') FROM orders").fetchone()
    assert (rows > 1000, tracers) == (True, 0)
    status, out, _ = etlviz("trace", log, "--scenario", tmp_path / "orders.yaml")
    assert (status, out.splitlines()[0]) == (0, "2 of 2 crafted tracers passed. None deviated or went silent.")
    scenario = load(tmp_path / "orders.yaml")
    assert (tuple(scenario.phases), scenario.pools["staging"].capacity, problems(scenario)) == (chain.PHASES, 8, [])


def test_a_regression_in_the_example_fails_the_check(etlviz, tmp_path, port, monkeypatch):
    parse = work.parse
    monkeypatch.setattr(work, "parse", lambda file: [row | {"id": str(row["id"])} for row in parse(file)])
    chain.run(port, (2, 1, 1, 1, 1), "zlib", 0.1, tmp_path / "log", tmp_path / "orders.db")
    status, out, _ = etlviz("trace", tmp_path / "log")
    assert (status, out.splitlines()[0]) == (1, "Tracer tracer_happy_path first deviated at ingest.transform.")
    assert "[0].id" in out
