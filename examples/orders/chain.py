"""Two pipelines on threads and bounded queues: store -> ingest -> staging -> publish -> warehouse."""

import itertools
import logging
import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from etlviz.tracer import Crafted, Tracer
from examples.orders import work
from examples.orders.store import FILES, StoreClient

PHASES = ("ingest.extract", "ingest.transform", "ingest.load", "publish.extract", "publish.load")
# Starved once, then fed more than it can take: a phase shows its capacity only while it has work waiting.
CALIBRATION = ((1, 1, 1, 1, 1), (14, 1, 1, 1, 1), (14, 2, 2, 2, 2), (14, 4, 4, 4, 4))
QUEUE = 4
STAGING = 8
TRACERS = Path(__file__).with_name("tracers.yaml")
_END = object()


@dataclass(frozen=True)
class Measured:
    """Taken by the workers' own clocks after the warm-up, without the tracer."""

    throughput: float
    busy: dict[str, float]  # by phase: the share of thread time that was not spent waiting on a queue
    cores_used: float


class _Stage:
    def __init__(self, take: Callable[[], Any], give: Callable[[Any], None], jobs: list[Callable[[Any], Any]]) -> None:
        self.spans: list[tuple[float, float]] = []
        self.workers = [threading.Thread(target=self._work, args=(take, job, give), daemon=True) for job in jobs]

    def _work(self, take: Callable[[], Any], job: Callable[[Any], Any], give: Callable[[Any], None]) -> None:
        while (record := take()) is not _END:
            began = time.perf_counter()
            try:
                output = job(record)
            except Exception:
                if not isinstance(record, Crafted):  # a tracer's error is already in the tracer log
                    logging.exception("A record was dropped")
                continue
            self.spans.append((began, time.perf_counter()))
            give(output)  # outside the marked phase, so time spent blocked is not taken for work

    def busy(self, begin: float, end: float) -> float:
        worked = sum(max(min(ended, end) - max(began, begin), 0) for began, ended in self.spans)
        return worked / (end - begin) / len(self.workers)


def run(port: int, threads: Sequence[int], codec: str, seconds: float, log: Path, database: Path) -> Measured:
    """Run flat out with these threads for each of PHASES. The first quarter of the time is warm-up."""
    with ExitStack() as stack:
        tracer = stack.enter_context(Tracer(log, every=3))
        tracer.pipeline("ingest", "store", "staging")
        tracer.pipeline("publish", "staging", "warehouse")
        tracer.pool("staging", capacity=STAGING)
        fetch, parse, pack, unpack, load = (
            tracer.phase(name, count, queue=0 if name.endswith("extract") else QUEUE)
            for name, count in zip(PHASES, threads, strict=True)
        )
        warehouse = stack.enter_context(closing(work.Warehouse(database)))
        clients = [stack.enter_context(closing(StoreClient(port))) for _ in range(fetch.threads)]
        jobs = [
            [fetch(client.fetch) for client in clients],
            [parse(work.parse)] * parse.threads,
            [pack(partial(work.pack, codec))] * pack.threads,
            [unpack(partial(work.unpack, codec))] * unpack.threads,
            [load(warehouse.load)] * load.threads,
        ]
        return _drive(jobs, tracer.send(TRACERS), seconds)


def _drive(jobs: list[list[Callable[[Any], Any]]], crafted: list[Crafted], seconds: float) -> Measured:
    stopping = threading.Event()
    names = itertools.chain(crafted, itertools.cycle([f"orders-{number}.csv" for number in range(FILES)]))
    queues: list[queue.Queue] = [queue.Queue(size) for size in (QUEUE, QUEUE, STAGING, QUEUE)]
    takes = [lambda: _END if stopping.is_set() else next(names), *(waiting.get for waiting in queues)]
    gives = [*(waiting.put for waiting in queues), lambda _: None]
    stages = [_Stage(*parts) for parts in zip(takes, gives, jobs, strict=True)]
    for worker in (worker for stage in stages for worker in stage.workers):
        worker.start()

    time.sleep(seconds / 4)
    begin, cpu_before = time.perf_counter(), time.process_time()
    time.sleep(seconds * 3 / 4)
    end, cpu = time.perf_counter(), time.process_time() - cpu_before

    stopping.set()
    for stage, inbox in zip(stages, [None, *queues], strict=True):
        for _ in stage.workers if inbox else ():
            inbox.put(_END)  # type: ignore[union-attr]
        for worker in stage.workers:
            worker.join()
    loaded = sum(begin <= ended < end for _, ended in stages[-1].spans)
    busy = {name: stage.busy(begin, end) for name, stage in zip(PHASES, stages, strict=True)}
    return Measured(loaded / (end - begin), busy, cpu / (end - begin))
