"""Calibrate on a real threaded chain, predict thread allocations that were not measured, then run them."""

import argparse
import json
import statistics
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from etlviz.calibrate.log import read_log
from etlviz.calibrate.log_scenario import scenario_from_log, stretches
from etlviz.scenario import Scenario, change, phase_path
from examples.orders.chain import CALIBRATION, PHASES, Measured, run
from examples.orders.store import running_store

# With xz, compression takes most of the CPU. With zlib, the GIL and SQLite's single writer are what is scarce.
ALLOCATIONS = {
    "xz": ((2, 1, 3, 1, 2), (5, 3, 1, 2, 1), (8, 1, 1, 1, 3), (6, 1, 2, 1, 1), (9, 2, 3, 1, 1), (20, 1, 6, 2, 2)),
    "zlib": ((3, 1, 2, 1, 1), (5, 3, 1, 2, 1), (7, 1, 1, 1, 2), (12, 3, 3, 1, 1), (16, 1, 2, 1, 3), (24, 2, 1, 2, 6)),
}
TARGET = 0.10
DISTURBED = 0.2  # cores taken by other processes, the store included


@dataclass(frozen=True)
class Run:
    measured: Measured
    others: float


class Bench:
    """Keeps each run in a folder. A run that other processes disturbed is repeated, whatever its result was."""

    def __init__(self, port: int, folder: Path, seconds: float, spare: float) -> None:
        self.port, self.folder, self.seconds, self.spare = port, folder, seconds, spare

    def log(self, codec: str, threads: tuple[int, ...]) -> Path:
        return self.folder / f"{codec}-{'-'.join(map(str, threads))}.jsonl"

    def run(self, codec: str, threads: tuple[int, ...]) -> Run:
        log = self.log(codec, threads)
        saved = log.with_suffix(".json")
        while not saved.exists() or (
            json.loads(saved.read_text())["others"] > DISTURBED and self.spare >= self.seconds
        ):
            self.spare -= self.seconds * saved.exists()
            log.unlink(missing_ok=True)
            began, others = time.perf_counter(), _cpu_of_others()
            with tempfile.TemporaryDirectory() as scratch:
                measured = run(self.port, threads, codec, self.seconds, log, Path(scratch, "orders.db"))
            saved.write_text(
                json.dumps(asdict(Run(measured, (_cpu_of_others() - others) / (time.perf_counter() - began))))
            )
        kept = json.loads(saved.read_text())
        return Run(Measured(**kept["measured"]), kept["others"])


def _cpu_of_others() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system - time.process_time()


def predict(calibrated: Scenario, threads: tuple[int, ...]) -> tuple[float, str]:
    from etlviz.analysis.answer import answer

    scenario = change(
        calibrated, {phase_path(name, "threads"): count for name, count in zip(PHASES, threads, strict=True)}
    )
    found = answer(scenario)
    bottleneck = str(found.diagnosis.bottleneck)
    # The CPU limit stands on the phase that uses most of it, which is where the real chain's queues show it.
    return found.result.throughput.mean, scenario.limits[bottleneck].phases[
        0
    ] if bottleneck in scenario.limits else bottleneck


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="the length of each run")
    parser.add_argument("--spare", type=float, default=40, help="seconds in all for repeating disturbed runs")
    parser.add_argument("--keep", type=Path, help="keep logs and measurements in this folder, and reuse those in it")
    options = parser.parse_args()
    errors, rule_errors, right, disturbed = [], [], 0, 0
    print(f"Threads are for {', '.join(PHASES)}. Throughput is in files/s.\n")
    print("| codec | threads | measured | predicted | error | spreadsheet | error | busiest phase | predicted |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- | --- |")
    with running_store() as port, tempfile.TemporaryDirectory() as scratch:
        bench = Bench(port, options.keep or Path(scratch), options.seconds, options.spare)
        bench.folder.mkdir(exist_ok=True)
        for codec, allocations in ALLOCATIONS.items():
            disturbed += sum(bench.run(codec, threads).others > DISTURBED for threads in CALIBRATION)
            logs = [bench.log(codec, threads).read_bytes() for threads in CALIBRATION]
            calibrated = scenario_from_log(read_log(b"".join(logs)))
            alone = [stretches(read_log(logs[0]).times[name])[0].mean for name in PHASES]
            predictions = [predict(calibrated, threads) for threads in allocations]
            for threads, (predicted, bottleneck) in zip(allocations, predictions, strict=True):
                real = bench.run(codec, threads)
                measured, busiest = real.measured.throughput, max(PHASES, key=real.measured.busy.__getitem__)
                rule = min(count / seconds for count, seconds in zip(threads, alone, strict=True))
                errors.append(predicted / measured - 1)
                rule_errors.append(rule / measured - 1)
                right += bottleneck == busiest
                disturbed += real.others > DISTURBED
                print(
                    f"| {codec} | {' '.join(map(str, threads))} | {measured:.3g}{'*' * (real.others > DISTURBED)} "
                    f"| {predicted:.3g} | {errors[-1]:+.1%} | {rule:.3g} | {rule_errors[-1]:+.1%} "
                    f"| {busiest} | {'the same' if bottleneck == busiest else bottleneck} |"
                )
    for name, found in (("etlviz", errors), ("Spreadsheet rule", rule_errors)):
        sizes = [abs(error) for error in found]
        print(f"\n{name}: median error {statistics.median(sizes):.1%}, worst {max(sizes):.1%}", end="")
    print(f"\nTarget: a median within {TARGET:.0%}. Right bottleneck: {right} of {len(errors)} (target: all).")
    if disturbed:
        print(
            f"* Other processes took over {DISTURBED} cores in {disturbed} runs, calibration included: use a quiet machine."
        )


if __name__ == "__main__":
    main()
