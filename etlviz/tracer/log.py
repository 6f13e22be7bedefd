"""Appending events to a JSON Lines file from many threads and processes."""

import json
import os
import threading
import time
import warnings
from pathlib import Path

_ENCODER = json.JSONEncoder(default=int)  # thread counts often come from NumPy


class Log:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.run = os.urandom(6).hex()
        self._lock = threading.Lock()
        # Unbuffered appends: each line is one write, so processes can share a file and a crash loses nothing.
        self._file = Path(path).open("a+b", buffering=0)  # noqa: SIM115
        self._mid_line = False
        if self._file.seek(0, os.SEEK_END):
            self._file.seek(-1, os.SEEK_END)
            self._mid_line = self._file.read(1) != b"\n"

    @property
    def closed(self) -> bool:
        return self._file.closed

    def write(self, event: str, **fields: object) -> None:
        line = _ENCODER.encode({"event": event, "run": self.run, "at": time.time(), **fields}).encode() + b"\n"
        with self._lock:
            if self._file.closed:
                return
            if self._mid_line:
                line = b"\n" + line
            try:
                self._mid_line = self._file.write(line) != len(line)
            except OSError as error:  # a full disk must not stop the pipeline that is being watched
                warnings.warn(f"The tracer log is losing events: {error}", RuntimeWarning, stacklevel=1)

    def close(self) -> None:
        with self._lock:
            self._file.close()
