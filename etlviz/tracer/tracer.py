"""The object that a pipeline holds: it describes the chain, marks phases and sends crafted tracers."""

import os
import threading
from collections.abc import Mapping

from etlviz.tracer.crafted import Crafted, craft
from etlviz.tracer.log import Log
from etlviz.tracer.phase import Phase

PHASES = ("extract", "transform", "load")


class Tracer:
    """Appends one run to the log at `path`.

    `every` is prime by default, so that sampling does not fall in step with a commit every 100 or 1,000 records.
    `cores` is what the process may use; give it in a container whose CPU quota is below the machine's cores.
    """

    def __init__(self, path: str | os.PathLike[str], every: int = 101, cores: int | None = None) -> None:
        if every < 1:
            raise ValueError(f"every must be 1 or more, not {every}.")
        self._every = every
        self._phases: dict[str, Phase] = {}
        self._lock = threading.Lock()
        self._log = Log(path)
        visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._log.write("start", version=1, every=every, cores=cores or visible)

    def pipeline(self, name: str, source: str, target: str) -> None:
        """Say which pools a pipeline links. Without this, pipelines follow each other in the order of marking."""
        self._log.write("pipeline", name=name, source=source, target=target)

    def pool(self, name: str, capacity: int | None = None, split: str = "compete", merge: str = "union") -> None:
        """Describe a queue between pipelines, in the words of a scenario file."""
        self._log.write("pool", name=name, capacity=capacity, split=split, merge=merge)

    def phase(self, name: str, threads: int | None = None, queue: int | None = None) -> Phase:
        """Mark "PIPELINE.extract", ".transform" or ".load", run by `threads` with `queue` places in front of it.

        The defaults are 1 and 0. Marking a phase again changes whichever of the two is given.
        """
        if name.rpartition(".")[2] not in PHASES:
            raise ValueError(f"A phase is named PIPELINE.extract, PIPELINE.transform or PIPELINE.load, not {name!r}.")
        name = name if "." in name else f"pipeline.{name}"
        with self._lock:
            is_new = name not in self._phases
            if is_new:
                self._phases[name] = Phase(name, self._log, self._every)
            phase = self._phases[name]
            before = phase.threads, phase.queue
            phase.threads = phase.threads if threads is None else threads
            phase.queue = phase.queue if queue is None else queue
            if is_new or (phase.threads, phase.queue) != before:
                self._log.write("phase", phase=name, threads=phase.threads, queue=phase.queue)
            return phase

    def send(self, tracers: str | os.PathLike[str] | Mapping[str, object]) -> list[Crafted]:
        """Make the tracers of a YAML file and log them as sent. Put each into the pipeline like any record."""
        if not isinstance(tracers, Mapping):
            from etlviz.tracer.tracer_file import read_entries

            tracers = read_entries(tracers)
        with self._lock:
            phases = list(self._phases)
        batch = [craft(name, entry, phases) for name, entry in tracers.items()]
        for crafted in batch:
            self._log.write("sent", tracer=crafted.name, id=crafted.id, expects=[*crafted.outputs, *crafted.errors])
        return batch

    def close(self) -> None:
        """End the run. A tracer that is still on its way then counts as silent."""
        with self._lock:
            if not self._log.closed:
                self._log.write("stop", counts={name: phase._final_count() for name, phase in self._phases.items()})
                self._log.close()

    def __enter__(self) -> "Tracer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
