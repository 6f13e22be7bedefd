"""Where each random stream starts."""

import hashlib


def stream_seed(seed: int, replication: int, name: str) -> int:
    """Seeds go by name, so a what-if that adds or changes one part leaves the others' numbers alone."""
    return int.from_bytes(hashlib.blake2b(f"{seed} {replication} {name}".encode(), digest_size=8).digest(), "little")
