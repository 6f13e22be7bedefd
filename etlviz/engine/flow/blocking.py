"""What phases in a row lose to blocking, by formula. Good to a few percent; short runs do better."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Server(NamedTuple):
    """A phase. Each field is a number or an array."""

    capacity: Any  # in records into the row's first phase
    threads: Any
    variance: Any
    queue: Any


def _slack(threads: Any) -> Any:
    """Threads that are blocked or idle act as this many queue places (Ramanujan's Q function)."""
    return np.sqrt(np.pi * np.maximum(threads, 1) / 2) - 0.25


def blocked_capacity(row: Sequence[Server]) -> Any:
    """Each next phase and those before it are taken as a single-server queue with few places.

    That is exact for two exponential single threads. Less noise counts as more places.
    """
    rate, threads, variance, _ = row[0]
    for server in row[1:]:
        noise = np.maximum((variance + server.variance) / 2, 1e-6)
        states = 1 + server.queue / noise + (_slack(threads) + _slack(server.threads)) / np.minimum(noise**0.6, 2)
        slow, fast = np.minimum(rate, server.capacity), np.maximum(rate, server.capacity)
        ratio = np.clip(slow / np.maximum(fast, 1e-300), 1e-9, 1 - 1e-9)
        is_slower = server.capacity < rate
        threads, variance = np.where(is_slower, server.threads, threads), np.where(is_slower, server.variance, variance)
        rate = slow * np.expm1((states - 1) * np.log(ratio)) / np.expm1(states * np.log(ratio))
    return rate
