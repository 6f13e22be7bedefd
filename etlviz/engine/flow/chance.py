"""The record engine's random streams in plain Python, so that a replication meets the same failures in both engines."""

import math

from etlviz.engine.seeds import stream_seed

_WORD = 2**64


class Stream:
    """SplitMix64."""

    def __init__(self, seed: int, replication: int, name: str) -> None:
        self._state = stream_seed(seed, replication, name)

    def _bits(self) -> int:
        z = self._state = (self._state + 0x9E3779B97F4A7C15) % _WORD
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % _WORD
        z = (z ^ z >> 27) * 0x94D049BB133111EB % _WORD
        return z ^ z >> 31

    def uniform(self) -> float:
        return (self._bits() >> 11) * 2.0**-53

    def exponential(self, mean: float) -> float:
        """The lowest bit picks a side of the median, and the others how far into that tail."""
        bits = self._bits()
        tail = (bits >> 1 | 1) / _WORD
        return -mean * (math.log(tail) if bits & 1 else math.log1p(-tail))
