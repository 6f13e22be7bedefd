"""What the tracer costs a record, beside the same work without it."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from etlviz.tracer import Tracer

CALLS = 20_200
ROUNDS = 9
TARGET = 0.02
ROW = json.dumps({"id": 1234, "name": "folding garden chair", "cost": 1234.5, "tags": ["oak", "red"]})


def nothing(record: str) -> str:
    return record


def light(record: str) -> str:
    """About as little as a real phase does: decode, change and encode one small row."""
    row = json.loads(record)
    return json.dumps(row | {"name": row["name"].title()})


def usual(record: str) -> str:
    for _ in range(12):
        record = light(record)
    return record


def seconds_each(functions: dict[str, Callable[[str], Any]], calls: int) -> dict[str, float]:
    """The best of several rounds in CPU time, taken in turn so that each meets the same machine."""
    best = dict.fromkeys(functions, float("inf"))
    for _ in range(ROUNDS):
        for name, function in functions.items():
            began = time.process_time()
            for _ in range(calls):
                function(ROW)
            best[name] = min(best[name], (time.process_time() - began) / calls)
    return best


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Tracer(Path(folder, "default.jsonl")) as default,
        Tracer(Path(folder, "never.jsonl"), every=10**15) as never,
        Tracer(Path(folder, "always.jsonl"), every=1) as always,
    ):
        phase = never.phase("load")

        def in_block(record: str) -> str:
            with phase.step(record) as step:
                step.output = step.input
            return step.output

        marked = {
            "a record that is not timed, decorator": never.phase("transform")(nothing),
            "a record that is not timed, with block": in_block,
            "a timed record": always.phase("transform")(nothing),
            "the mean record, every 101st timed": default.phase("transform")(nothing),
        }
        costs = seconds_each({"bare": nothing, **marked}, CALLS)
        for name in marked:
            print(f"{(costs[name] - costs['bare']) * 1e6:7.2f} µs added to {name}")
        for work, calls in ((light, CALLS), (usual, CALLS // 10)):
            pair = seconds_each({"bare": work, "marked": default.phase("load")(work)}, calls)
            target = f" (target: under {TARGET:.0%})" if work is usual else ""
            print(f"{pair['marked'] / pair['bare'] - 1:+8.1%} on a phase of {pair['bare'] * 1e6:.3g} µs{target}")


if __name__ == "__main__":
    main()
