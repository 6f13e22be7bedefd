"""How the kernel's functions are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# The kernel allocates nothing, so it runs without reference counting, which would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_INNER = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

hot = numba.njit(forceinline=True, **_INNER)
cold = numba.njit(**_INNER)


def source_digest(folder: Path) -> str:
    digest = hashlib.sha256(f"bounds checks: {bool(numba.config.BOUNDSCHECK)}".encode())
    for path in sorted(folder.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def entry(function: Callable[..., Any]) -> Any:
    """Compile once and cache on disk. Numba watches only one file, so the cache is named after all its neighbours."""
    function.__qualname__ += "_" + source_digest(Path(function.__code__.co_filename).parent)
    return numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
