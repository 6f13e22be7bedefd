"""`etlviz run` and `etlviz presets`, as a shell runs them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from etlviz.scenario import dumps, presets
from tests.chains import constant, single


def etlviz(*arguments):
    return subprocess.run([Path(sys.executable).with_name("etlviz"), *arguments], capture_output=True, text=True)


def test_presets_are_listed():
    assert set(presets.names()) <= set(etlviz("presets").stdout.split())


def test_run_prints_json_and_keeps_markup_as_text(tmp_path):
    file = tmp_path / "ten.yaml"
    file.write_text(dumps(single({"records": 10}, {"load": constant(2)})).replace("work:", "'[red]work':"))
    result = json.loads(etlviz("run", file, "--json").stdout)
    assert result["finish_time"] == {"mean": 20, "low": 20, "high": 20}
    assert (result["engine"], result["bottleneck"]) == ("records", "[red]work.load")
    assert etlviz("run", file).stdout.count("[red]work.load") > 1


@pytest.mark.parametrize(("text", "message"), [("", "the file is empty"), ("pools: {a: {rate: -1}}", "pools.a.rate")])
def test_refused_input_gets_one_message_and_status_2(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    done = etlviz("run", tmp_path / "bad.yaml", "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
