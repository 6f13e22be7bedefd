"""What phases in a row lose to blocking, by formula. Good to a few percent; short runs do better."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

THREAD_GAIN = 0.8  # a quarter of the variance counts as 4 ** this times the threads; fitted to the record engine
SMALLEST_VARIANCE = 1e-8


class Server(NamedTuple):
    """A phase. Each field is a number or an array."""

    capacity: Any  # in records into the row's first phase
    threads: Any
    variance: Any
    queue: Any


def _spare_odds(threads: Any, load: Any) -> Any:
    """The odds that some of these threads are not at work, when offered `load` times their capacity (Erlang B)."""
    offered = threads * load
    tail = np.log(special.gammaincc(threads + 1, offered))
    odds = np.expm1(np.minimum(offered - threads * np.log(offered) + special.gammaln(threads + 1) + tail, 300))
    return np.where(np.isfinite(tail), odds, 1 / (load - 1))


def _pair(slow: Server, fast: Server, queue: Any) -> Any:
    """Exact for exponential times, where the records between the two form a birth-death chain.

    Less noise counts as more threads and places.
    """
    noise = np.maximum((slow.variance + fast.variance) / 2, SMALLEST_VARIANCE)
    ratio = np.clip(np.nan_to_num(slow.capacity / fast.capacity), 1e-9, 1 - 1e-9)
    slow_threads, fast_threads = (np.maximum(server.threads, 1) / noise**THREAD_GAIN for server in (slow, fast))
    places = queue / noise
    idle = _spare_odds(fast_threads, ratio)
    queued = ratio * -np.expm1(places * np.log(ratio)) / (1 - ratio)
    blocked = ratio**places * _spare_odds(slow_threads, 1 / ratio)
    return slow.capacity * np.minimum((idle + (queued + blocked) / ratio) / (idle + 1 + queued + blocked), 1)


def blocked_capacity(row: Sequence[Server]) -> Any:
    """Each next phase is paired with those before it, taken as one that is like the slowest of them."""
    before = row[0]
    with np.errstate(all="ignore"):
        for server in row[1:]:
            is_slower, fields = server.capacity < before.capacity, list(zip(server, before, strict=True))
            slow = Server(*(np.where(is_slower, own, other) for own, other in fields))
            fast = Server(*(np.where(is_slower, other, own) for own, other in fields))
            before = slow._replace(
                capacity=_pair(slow, fast, server.queue), threads=server.threads, variance=server.variance
            )
    return before.capacity
