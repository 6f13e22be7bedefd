"""Random streams for failures and background load."""

from random import Random


def stream(seed: int, replication: int, purpose: str, name: str) -> Random:
    """Keyed by name, so that two what-ifs see the same failures whatever else differs between them."""
    return Random(repr((seed, replication, purpose, name)))
