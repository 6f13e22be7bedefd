"""Run the chain at a few thread counts and leave a tracer log to calibrate from."""

import argparse
import tempfile
from pathlib import Path

from examples.orders.chain import CALIBRATION, PHASES, run
from examples.orders.store import running_store
from examples.orders.work import CODECS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.orders", description=__doc__)
    parser.add_argument("log", type=Path, help="the tracer log to append to")
    parser.add_argument("--threads", type=int, nargs=5, metavar="N", help=f"one run, with threads for {PHASES}")
    parser.add_argument("--codec", choices=CODECS, default="xz")
    parser.add_argument("--seconds", type=float, default=4, help="the length of each run")
    options = parser.parse_args()
    with running_store() as port, tempfile.TemporaryDirectory() as folder:
        for threads in [options.threads] if options.threads else CALIBRATION:
            measured = run(port, threads, options.codec, options.seconds, options.log, Path(folder, "orders.db"))
            print(f"threads {list(threads)}: {measured.throughput:.3g} files/s on {measured.cores_used:.2g} cores")
    print(f"Next: etlviz trace {options.log} --scenario orders.yaml")


if __name__ == "__main__":
    main()
