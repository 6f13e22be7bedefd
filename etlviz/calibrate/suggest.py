"""Which columns of a table mean what, and in which unit."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from etlviz.calibrate import cells
from etlviz.calibrate.cells import Column
from etlviz.calibrate.options import NO_COLUMN, Kind, Options
from etlviz.calibrate.table import Table
from etlviz.scenario import InputError

# Patterns for a column's name in lower-case words. Where there are several, the earlier is preferred.
_THREADS = (
    r"\b(threads?|workers?|concurren\w+|parallel\w*|dop)\b(?! (name|id))",
    r"\b(v?users|vus|clients|connections|executors|processes|processors|consumers|copies|cores|cpus|jobs|nodes)\b",
    r"^(n|a|load)$",
)
_RATE = (
    r"throughput|durchsatz",
    r"/| per |\b([tqre]p[sm]|ops)\b",
    r"(?<!error )(?<!hit )(?<!failure )\b(rate|speed)\b",
)
_TIME = (
    r"^realtime$",  # in a Nextflow trace, `duration` includes the wait in the queue
    r"\b(elapsed|duration|runtime|(run|wall|total|service|processing) time|took|dauer)\b",
    r"\b(latency|time|seconds|secs?|[nuµm]?s|millis\w*|minutes|hours)\b",
)
_MEAN_TIME = (
    r"\b(avg|average|mean)\b.*\b(time|latency|duration)\b|\b(time|latency|duration)\b.*\b(avg|average|mean)\b",
)
_RECORDS = (r"\b(count|records|rows|events|items|requests|messages|documents|arrivals|files)\b(?! ?(/|per ))",)
_COUNT = (*_RECORDS, r"^(value|n|total|volume|orders)$")
_MOMENT = r"\b(time ?stamp|ts|date|datetime|epoch|time|start|created|submit|at)\b"
_OFFSET = (r"^(t|offset|time|second|minute|hour|day)\b|\b(time ?stamp|arrival time|offset)\b",)
_UNITS = {
    "ns": "ns|nanos|nanoseconds?",
    "us": "us|µs|μs|micros|usec|microseconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "s": "s|secs?|seconds?|[tqre]ps",
    "min": "m|mins?|minutes?|[tqre]pm",
    "h": "h|hrs?|hours?",
    "d": "d|days?",
}
_MOST_REPEATS = 10  # of a whole run at one thread count; more rows than that are single records


def words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.sub(r"[^\w/]|_", " ", spaced).lower().split())


def unit_in(table: Table, name: str) -> str | None:
    """The unit of time that a column's name gives."""
    if name == "elapsed" and {"timeStamp", "label"} <= table.columns.keys():
        return "ms"  # JMeter's results file
    text = words(name)
    per = re.search(r"(?:/|\bper )\s*(\w+)", text)
    candidates = [per[1]] if per else []
    candidates += [word for place, word in reversed(list(enumerate(text.split()))) if place or word != "min"]
    return next(
        (unit for word in candidates for unit, spelling in _UNITS.items() if re.fullmatch(spelling, word)), None
    )


def column(table: Table, name: str, options: Options) -> Column:
    marks = frozenset(options.decimal) if options.decimal else table.marks
    return Column(name, table.columns[name], table.lines, marks, bool(options.decimal))


def holding(table: Table, test: Callable[[str], bool]) -> list[str]:
    """The columns in which most cells pass."""
    samples = {name: table.sample(name) for name in table.columns}
    return [name for name, sample in samples.items() if 2 * sum(map(test, sample)) > len(sample)]


def _named(names: list[str], patterns: tuple[str, ...]) -> str | None:
    return next((name for pattern in patterns for name in names if re.search(pattern, words(name))), None)


def mean_time_column(table: Table) -> str | None:
    return _named(holding(table, lambda cell: cells.is_number(cell) or cells.is_time(cell)), _MEAN_TIME)


class _Roles:
    """The likeliest column for each role, given what the user has chosen."""

    def __init__(self, table: Table, x: str | None, y: str | None) -> None:
        numeric = holding(table, cells.is_number)
        unix = [
            name
            for name in holding(table, lambda cell: bool(re.fullmatch(r"1\d{9}(\d{3}){0,3}([.,]\d+)?", cell)))
            if re.search(_MOMENT, words(name)) or not table.has_header
        ]
        clocks = holding(table, cells.is_clock)
        lengths = [name for name in clocks if name == y or _named([name], _TIME[:2]) or _named(numeric, _THREADS)]
        self.moments = [*holding(table, cells.is_date), *unix, *(name for name in clocks if name not in lengths)]
        self.numeric = [name for name in numeric if name not in unix]
        free = [name for name in self.numeric if name not in (x, y)]
        self.threads = _named(free, _THREADS[:1]) or _named([n for n in free if not _named([n], _RATE)], _THREADS)
        free = [name for name in free if x or name != self.threads]
        with_units = [name for name in [*holding(table, cells.is_time), *lengths] if name != x]
        per_record = [name for name in self.numeric if re.search(r"(time|\b[nuµm]?s|sec\w*) ?(/|per )", words(name))]
        candidates = [name for name in ([y] if y else free) if name not in with_units]
        self.rate = _named([name for name in candidates if name not in per_record], _RATE)
        self.rate = self.rate or next((n for n in holding(table, lambda cell: "/" in cell) if n in candidates), None)
        timed = [name for name in with_units if y in (None, name)]
        self.time = _named(timed + [name for name in candidates if name != self.rate], _TIME) or next(iter(timed), None)
        self.records = _named([name for name in free if name not in (self.rate, self.time)], _RECORDS)
        self.count = y or _named(free, _COUNT)
        self.rest = free


def suggest(table: Table, options: Options) -> Options:
    """The options with the kind and the columns filled in, as far as the table suggests them."""
    x = options.x if options.x in (None, NO_COLUMN) else table.find(str(options.x))
    y = options.y and table.find(options.y)
    roles = _Roles(table, x, y)
    kind = options.kind or _kind(table, roles, x, y, options)
    if kind.is_arrivals:
        x = x or next(iter(roles.moments), None) or _named(list(table.columns), _OFFSET) or next(iter(table.columns))
        preferred = (roles.rate, roles.count) if kind == Kind.RATES else (roles.count, roles.rate)
        y = None if kind == Kind.EVENTS else y or _first(*preferred, *roles.rest, other_than=x)
    else:
        y = y or (roles.rate if kind == Kind.THROUGHPUT else roles.time)
        spare = [name for name in roles.rest if name != y]
        x = x or roles.threads or (_first(*spare) if kind.is_scaling else NO_COLUMN)
        y = y or _first(*spare, other_than=x)
    records = options.records or roles.records if kind == Kind.RUNTIME else None
    unit = options.unit or (unit_in(table, y) if y else unit_in(table, x) if x and kind == Kind.EVENTS else None)
    return replace(options, kind=kind, x=x, y=y, records=records, unit=unit)


def _first(*names: str | None, other_than: str | None = None) -> str | None:
    return next((name for name in names if name and name != other_than), None)


def _kind(table: Table, roles: _Roles, x: str | None, y: str | None, options: Options) -> Kind:
    offset = _named(roles.numeric, _OFFSET)
    counts_beside_offset = not roles.threads and offset and (roles.rate or _first(roles.count, other_than=offset))
    moment = x if x in (*roles.moments, offset) else None
    if not x:
        moment = next(iter(roles.moments), offset if counts_beside_offset and offset != y else None)
    threads = None if x == NO_COLUMN or (x and moment) else x or roles.threads
    if threads and roles.rate and not options.records:
        return Kind.THROUGHPUT
    if options.records:
        return Kind.RUNTIME
    sampled = moment and (x or (roles.rate and _is_regular(table, moment, options, may_repeat=False)))
    if roles.time and roles.time != moment and not sampled:
        repeats = Counter(table.columns[threads]) if threads else Counter()
        whole_runs = len(repeats) > 1 and np.median(list(repeats.values())) <= _MOST_REPEATS
        return Kind.RUNTIME if whole_runs and "latency" not in words(roles.time) else Kind.DURATIONS
    if moment and not x and threads and roles.rest:
        return Kind.THROUGHPUT
    if moment and (x or not threads):
        if roles.rate and not re.search(r"(/|per )\s*(\d|interval|bucket)", words(roles.rate)):
            return Kind.RATES
        valued = roles.count or roles.rate or [name for name in roles.rest if name != moment]
        return Kind.COUNTS if y or (valued and _is_regular(table, moment, options, bool(roles.count))) else Kind.EVENTS
    return Kind.THROUGHPUT if threads or (len(roles.numeric) > 1 and not y) else Kind.DURATIONS


def _is_regular(table: Table, name: str, options: Options, may_repeat: bool) -> bool:
    """Whether rows come at a fixed interval, as counts do and single events do not."""
    try:
        moments = column(table.only(list(range(min(len(table.lines), 2_000)))), name, options).moments(
            "s", options.day_first
        )
    except InputError:
        return may_repeat  # the cause is given when the whole column is read
    moments = moments[~np.isnan(moments)]
    spacing = np.diff(np.unique(moments))
    if not len(spacing) or (len(spacing) + 1 < 0.9 * len(moments) and not may_repeat):
        return False
    return bool(np.mean(np.abs(spacing / np.quantile(spacing, 0.5, method="lower") - 1) < 0.12) >= 0.5)
