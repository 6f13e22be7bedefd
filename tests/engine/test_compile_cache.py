import subprocess
import sys

KERNEL = """
from etlviz.engine.records.kernel.jit import entry
from helper import value

@entry
def kernel():
    return value()

print(kernel(), sum(kernel.stats.cache_hits.values()))
"""
HELPER = "from etlviz.engine.records.kernel.jit import hot\n\n@hot\ndef value():\n    return {}\n"


def test_the_cache_is_used_until_a_helper_in_another_file_changes(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    printed = []
    for value in (1, 1, 22):
        (tmp_path / "helper.py").write_text(HELPER.format(value))
        printed.append(subprocess.check_output([sys.executable, tmp_path / "kernel.py"], text=True).split())
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]
