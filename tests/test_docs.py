"""The manual stays true: its examples run, its links lead somewhere, and it names every key."""

import re
from pathlib import Path

import pytest

from etlviz import scenario
from etlviz.analysis.answer import answer

ROOT = Path(__file__).parent.parent
FORMAT = (ROOT / "docs/file-format.md").read_text()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def is_named(key):
    return re.search(rf"`[^`\n]*\b{key}\b[^`\n]*`", FORMAT)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_file_format_names_every_key():
    parts = "Scenario Pool Pipeline Phase Curve Noise Batch Cache Background Limit Goal Tracing Failures RecoveryPoints"
    fields = [pair for part in parts.split() for pair in getattr(scenario, part).model_fields.items()]
    assert [name for name, field in fields if not is_named(field.alias or name)] == []


def test_its_example_runs_and_every_key_of_the_result_is_named():
    data = answer(scenario.loads(blocks(FORMAT, "yaml")[0])).to_json()
    assert data["bottleneck"] == "publish.load"
    keys = [*data, *data["pools"]["orders"], *data["phases"]["clean.load"], *data["pipelines"]["clean"]]
    assert [key for key in keys if not is_named(key)] == []


def test_the_notebook_examples_run(capsys):
    first, second = blocks((ROOT / "docs/library.md").read_text(), "python")
    names = {}
    exec(first, names)
    assert names["after"].summary.loc["throughput", "low"] > names["before"].summary.loc["throughput", "high"]
    assert names["before"].bottleneck in names["before"].phases.index
    assert names["figure"].to_json()
    exec(second, names)
    assert names["batch"].read().is_over
