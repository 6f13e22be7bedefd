import os
import subprocess
import sys
from pathlib import Path

CHECKED = """
import pytest
from etlviz.engine.records.kernel import loop
from tests.chains import single
from tests.engine.test_properties import finished_replication

run = finished_replication(single({"records": 1}, {"load": {"time": 1}}, duration=9)).run
with pytest.raises(IndexError):  # proof that the checks are on
    loop.advance(run._replace(samples=run.samples[:, :1].copy()), 0, 1)
files = ["tests/engine/test_properties.py", "tests/engine/test_extremes.py"]
raise SystemExit(pytest.main(["-q", "-p", "no:cacheprovider", *files]))
"""


def test_no_valid_scenario_makes_the_kernel_leave_its_arrays():
    done = subprocess.run(
        [sys.executable, "-c", CHECKED],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
