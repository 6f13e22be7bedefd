"""Field-by-field differences between what a phase should have produced and what it did."""

import dataclasses
import math
import reprlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

MOST_DIFFERENCES = 50
_ABSENT = object()
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 120
_short.maxlevel = 2


def differences(expected: object, actual: object) -> list[dict[str, str]]:
    return list(islice(_walk("", expected, actual), MOST_DIFFERENCES))


def difference(field: str, kind: str, expected: object, actual: object) -> dict[str, str]:
    return {"field": field or "(record)", "kind": kind, "expected": _show(expected), "actual": _show(actual)}


def _walk(field: str, expected: Any, actual: Any) -> Iterator[dict[str, str]]:
    actual = _plain(actual)
    if actual is _ABSENT:
        yield difference(field, "missing", expected, actual)
    elif expected is _ABSENT:
        yield difference(field, "unexpected", expected, actual)
    elif isinstance(expected, Mapping) and isinstance(actual, Mapping):
        for key in dict.fromkeys([*expected, *actual]):
            inner = f"{field}.{key}" if field else str(key)
            yield from _walk(inner, expected.get(key, _ABSENT), actual.get(key, _ABSENT))
    elif isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        for index in range(max(len(expected), len(actual))):
            pair = (items[index] if index < len(items) else _ABSENT for items in (expected, actual))
            yield from _walk(f"{field}[{index}]", *pair)
    elif type(expected) is not type(actual):
        yield difference(field, "type", expected, actual)
    elif not _equal(expected, actual):
        yield difference(field, "value", expected, actual)


def _plain(value: Any) -> Any:
    """YAML can only write a record as a mapping, so dataclasses and named tuples are compared as one."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    return value


def _equal(expected: Any, actual: Any) -> bool:
    if isinstance(expected, float):  # 0.1 + 0.2 is not a regression
        return math.isclose(expected, actual, rel_tol=1e-14) or (math.isnan(expected) and math.isnan(actual))
    return bool(expected == actual)


def _show(value: object) -> str:
    return "nothing" if value is _ABSENT else f"{_short.repr(value)} ({type(value).__name__})"
