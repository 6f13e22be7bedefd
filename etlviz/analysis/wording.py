"""Pieces of the verdict's sentences."""

from collections.abc import Sequence

from etlviz.analysis.findings import Backlog, Pace
from etlviz.scenario.units import counted, format_number, format_rate, format_time

MOST_NAMED = 5
NO_HEADROOM = 0.01


def listed(words: Sequence[str], most: int | None = MOST_NAMED) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    if most and len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _margin(headroom: float | None) -> str:
    if headroom is None or headroom < 0:
        return ""
    if headroom >= 9:
        return f" with room for {format_number(float(f'{1 + headroom:.2g}'))} times its arrivals"
    return f" with {headroom:.0%} headroom" if headroom >= NO_HEADROOM else " with no headroom"


def _catching_up(backlog: Backlog) -> str:
    records = counted(backlog.peak, "record")
    if backlog.cleared_time is None:
        return f"does not clear a backlog of {counted(backlog.final, 'record')}"
    if not backlog.peak_time:
        return f"catches up with its backlog of {records} after {format_time(backlog.cleared_time)}"
    peak, cleared = format_time(backlog.peak_time), format_time(backlog.cleared_time)
    return f"builds a backlog of {records} by {peak} and catches up at {cleared}"


def doing(pace: Pace) -> str:
    """What the chain does, to follow "it"."""
    if pace.state == "keeps_up":
        return f"keeps up{_margin(pace.headroom)}"
    if pace.state == "falls_behind" and pace.behind:
        return f"falls behind by {format_rate(pace.behind)}"
    if pace.state == "catches_up" and pace.backlog:
        return _catching_up(pace.backlog)
    if pace.finish_time is not None:
        return f"finishes in {format_time(pace.finish_time)}{_margin(pace.headroom)}"
    return "stalls" if pace.state == "stalls" else f"passes {format_rate(pace.throughput)}"
