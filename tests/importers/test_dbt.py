import pytest

from etlviz.engine import run
from etlviz.importers import import_file
from etlviz.scenario import InputError, change
from tests.importers.samples import AIRFLOW, DIAMOND, DIAMOND_SECONDS, manifest, run_results


def timed(**options):
    return import_file(manifest(DIAMOND), "manifest", run_results(DIAMOND_SECONDS, **options))


def test_finish_time_is_the_critical_path():
    # mart takes its record from its deepest parent, which is done at 6 s, and must still wait for the slow one.
    assert run(timed(), replications=2).finish_time.mean == pytest.approx(2 + 30 + 5)


@pytest.mark.parametrize("options", [{"threads": 1}, {"workers": 1}])
def test_one_thread_builds_one_model_at_a_time(options):
    assert run(timed(**options), replications=2).finish_time.mean == pytest.approx(sum(DIAMOND_SECONDS.values()))


def test_only_times_that_no_file_gave_are_assumed_until_they_are_set():
    assert all(line.assumed == ("transform.time",) for line in import_file(manifest(DIAMOND), "x").pipelines.values())
    scenario = timed(failed={"model.shop.slow"})
    assert [name for name, line in scenario.pipelines.items() if line.assumed] == ["slow"]
    assert scenario.pipelines["slow"].transform.time == 60
    assert not change(scenario, {("pipelines", "slow", "transform", "time"): "1min"}).pipelines["slow"].assumed


def test_what_is_not_built_is_listed():
    parents = {
        "model.shop.a": ["source.shop.db.orders", "model.shop.gone"],
        "model.shop.inline": ["model.shop.a"],
        "snapshot.shop.b": ["model.shop.inline"],
        "test.shop.not_null": ["model.shop.a"],
    }
    extra = {"model.shop.inline": {"config": {"materialized": "ephemeral"}}}
    file = manifest(parents, extra, sources={"source.shop.db.orders": {}}, disabled={"model.shop.old": []})
    scenario = import_file(file, "manifest")
    assert scenario.name == "shop"
    assert {name: line.after for name, line in scenario.pipelines.items()} == {"a": (), "b": ("a",)}
    listed = [note.partition(": ")[2] for note in scenario.import_notes]
    assert listed == ["model.shop.gone", "model.shop.old", "inline", "1 test nodes"]


def test_namesakes_are_told_apart_by_package_and_version():
    parents = {"model.shop.a": [], "model.crm.a": [], "model.shop.b.v1": [], "model.shop.b.v2": []}
    extra = {"model.shop.b.v1": {"version": 1}, "model.shop.b.v2": {"version": 2}}
    assert list(import_file(manifest(parents, extra), "x").pipelines) == ["shop.a", "crm.a", "b.v1", "b.v2"]


def test_a_project_past_the_limit_can_be_imported_in_part():
    file = manifest(DIAMOND | {f"model.shop.m{i}": [] for i in range(5000)})
    with pytest.raises(InputError, match="5,005 tasks; the limit is 5,000"):
        import_file(file, "x")
    assert list(import_file(file, "x", only="quicker").pipelines) == ["raw", "quick", "quicker"]
    with pytest.raises(InputError, match="Did you mean 'mart'"):
        import_file(manifest(DIAMOND), "x", only="marts")


@pytest.mark.parametrize(
    ("file", "timings", "message"),
    [
        (manifest(DIAMOND), run_results(DIAMOND_SECONDS, which="compile"), "builds no models"),
        (manifest(DIAMOND), run_results({"model.other.a": 1}), "times none of the models"),
        (manifest(DIAMOND), run_results({"model.shop.slow": float("nan")}), "results > 0 > execution_time"),
        (manifest(DIAMOND), run_results({"model.shop.slow": -1}), "results > 0 > execution_time"),
        (manifest(DIAMOND), b"", "run_results.json: The file is empty"),
        (run_results(DIAMOND_SECONDS), None, "Import manifest.json with it"),
        (AIRFLOW.encode(), run_results(DIAMOND_SECONDS), "go with a dbt manifest"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_timings_that_do_not_fit_are_refused(file, timings, message):
    with pytest.raises(InputError, match=message):
        import_file(file, "x", timings)


def test_the_time_of_tests_is_not_dropped_silently():
    timings = run_results(DIAMOND_SECONDS | {"test.shop.unique": 40, "test.shop.not_null": 5}, threads=4)
    assert "took 45 s of thread time" in import_file(manifest(DIAMOND), "file", timings).import_notes[-1]
