"""Files and links saved with a release open, whole, for good. Add samples to a version's folder; never change one."""

from pathlib import Path

import pytest

from etlviz.engine import run
from etlviz.scenario import documents, dumps, links, load

FILES = sorted((Path(__file__).parent / "version_1").glob("*.yaml"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_version_1_file_and_its_link_open_whole_and_run(path):
    scenario = load(path)
    assert documents.read(dumps(scenario)) == documents.read(path.read_bytes())
    assert links.decode(path.with_suffix(".link").read_text()) == scenario
    assert run(scenario, replications=1).throughput.mean > 0
