"""The planner's charts: the frontier, the worth of a thread, and a heat map."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from etlviz.analysis.plan.capacity import Capacity
from etlviz.analysis.plan.frontier import Frontier
from etlviz.analysis.plan.margins import Margins
from etlviz.analysis.sweep.grid import Row
from etlviz.analysis.sweep.heat import HeatMap
from etlviz.analysis.sweep.settings import Axis
from etlviz.charts import style
from etlviz.charts.style import Figure, Trace
from etlviz.scenario.units import format_number, format_rate, format_time

_MARKS = (("star", 17, style.BOTTLENECK), ("square-open", 12, style.colour(1)), ("diamond-open", 14, style.colour(2)))
_SAME_LEVEL = 0.02
_LONGEST_NAME = 28
_SCALE = [[0, "#F2F7FC"], [1, "#3F9BDB"]]  # dark figures can be read on all of it, on either page
_INK = "#0B1722"
_NARROWEST_SCALE = 0.1  # so that noise alone makes no pattern


def _hover(point: Capacity) -> str:
    finish = f", done in {format_time(point.finish_time.mean)}" if point.finish_time else ""
    return f"{point.total_threads:,} threads: {format_rate(point.throughput.mean)}{finish}"


def _level(height: float, label: str) -> dict[str, Any]:
    across = {"xref": "paper", "x0": 0, "x1": 1, "yref": "y", "y0": height, "y1": height}
    return style.marker_line(0, label, position="start") | across


def frontier(found: Frontier) -> Figure:
    points, name = [*found.points, found.points[-1]], "best found"
    totals = [*(point.total_threads for point in found.points), max(found.most_threads, points[-1].total_threads)]
    mean, low, high = np.array([(p.throughput.mean, p.throughput.low, p.throughput.high) for p in points]).T
    hover: dict[str, Any] = {"hovertext": [_hover(point) for point in points], "hoverinfo": "text"}
    traces = [
        style.band(totals, low, high, style.colour(0), name),
        style.line(totals, mean, name, style.colour(0), **hover),
    ]
    for (label, point), (symbol, size, colour) in zip(found.marks.items(), _MARKS, strict=False):
        marker = {"symbol": symbol, "size": size, "color": colour, "line": {"width": 2 * symbol.endswith("open")}}
        hover = {"hovertext": [f"{label}, {_hover(point)}"], "hoverinfo": "text"}
        x, y = [point.total_threads], [point.throughput.mean]
        traces.append(style.line(x, y, label, colour, mode="markers", marker=marker, **hover))
    levels = {"goal": found.goal, "all that arrives": found.arriving}
    if found.goal and found.arriving and abs(found.goal / found.arriving - 1) < _SAME_LEVEL:
        levels = {"goal: all that arrives": found.goal}
    shapes = [_level(height, label) for label, height in levels.items() if height]
    top = 1.1 * max(np.nan_to_num(high).max(), *(height or 0 for height in levels.values()))
    return style.figure(
        traces, "Total threads", "Records/s that it can pass", shapes=shapes, yaxis={"range": [0, top or 1]}
    )


def _bars(names: list[str], traces: list[Trace], title: str, **layout: Any) -> Figure:
    """Rows are numbered, because a name that looks like a number or a date would change the axis."""
    short = [name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}" for name in names]
    rows = {"tickvals": list(range(len(names))), "ticktext": list(map(style.escape, short)), "showgrid": False}
    common = {"type": "bar", "orientation": "h", "y": rows["tickvals"], "hoverinfo": "text", "width": 0.62}
    return style.figure(
        [common | trace for trace in traces],
        title,
        xaxis={"showgrid": True, "zeroline": True},
        yaxis=rows | {"range": [len(names) - 0.5, -0.5]},
        **layout,
    )


def gains(found: Margins) -> Figure:
    estimates = list(found.gains.values())
    mean, high = np.array([(gain.mean, gain.high) for gain in estimates]).T
    finish = found.before.finish_time
    # A wide enough axis keeps a gain of next to nothing from filling the chart.
    reach = max(1.05 * np.nan_to_num(high).max(), _SAME_LEVEL * (finish or found.before.throughput).mean, 1e-9)
    divisor, title = style.time_axis(reach, "Time saved") if finish else (1.0, "Records/s gained")
    spell = format_time if finish else format_rate
    is_noise = [gain.low <= 0 <= gain.high for gain in estimates]
    trace = {
        "name": "one more thread",
        "showlegend": True,
        "x": mean / divisor,
        "marker": {"color": style.BUSY},
        "error_x": {"array": (high - mean) / divisor, "color": style.NEUTRAL, "thickness": 1.5, "width": 3},
        "hovertext": [
            f"{style.escape(name)}: {spell(value)}{', within the noise' if noise else ''}"
            for name, value, noise in zip(found.gains, mean, is_noise, strict=True)
        ],
    }
    nothing = {"text": "No phase gains from one more", "xref": "paper", "yref": "paper", "showarrow": False}
    figure = _bars(list(found.gains), [trace], title, annotations=[nothing] if mean.max() < reach / 100 else [])
    figure["layout"]["xaxis"]["range"] = [
        1.05 * min(np.nan_to_num(2 * mean - high).min(), 0) / divisor,
        reach / divisor,
    ]
    return figure


def free_threads(found: Margins) -> Figure:
    names = list(found.gains)
    free = [found.free.get(name, 0) for name in names]
    needed = [found.threads[name] - count for name, count in zip(names, free, strict=True)]
    hatched = {"color": style.translucent(style.IDLE, 0.35), "pattern": {"shape": "/", "fgcolor": style.IDLE}}

    def bars(label: str, counts: list[int], marker: dict[str, Any]) -> Trace:
        hover = [f"{style.escape(name)}: {count:,} {label}" for name, count in zip(names, counts, strict=True)]
        return {"name": label, "x": counts, "marker": marker, "hovertext": hover}

    labels = {
        "text": [f"−{count:,}" if count else "" for count in free],
        "textposition": "outside",
        "cliponaxis": False,
    }
    traces = [bars("needed", needed, {"color": style.BUSY}), bars("can go", free, hatched) | labels]
    figure = _bars(names, traces, "Threads", barmode="stack", margin={"l": 8, "r": 32, "t": 8, "b": 8})
    figure["layout"]["legend"]["traceorder"] = "normal"
    return figure


class Shade(NamedTuple):
    column: str
    unit: str
    spell: Callable[[float], str]
    higher_is_better: bool


SHADES = {
    "Throughput": Shade("throughput", "records/s", format_number, True),
    "Headroom": Shade("headroom", "%", lambda share: f"{share:+.0%}".replace("-", "−"), True),
    "Finish time": Shade("finish_time", "s", format_time, False),
    "Latency, 95th percentile": Shade("latency_p95", "s", format_time, False),
    "Peak queue": Shade("peak_queue", "records", format_number, False),
}


def shades_of(found: HeatMap) -> list[str]:
    rows = [row for line in found.rows for row in line]
    return [label for label, shade in SHADES.items() if any(row[shade.column] is not None for row in rows)]


def _tick(axis: Axis, value: float) -> str:
    return format_time(value) if getattr(axis.setting.kind, "unit", "") == "s" else f"{value:,.6g}"


def _axis(axis: Axis) -> dict[str, Any]:
    ticks = [_tick(axis, value) for value in axis.values]
    return {"tickvals": list(range(len(ticks))), "ticktext": ticks, "showgrid": False, "fixedrange": True}


def _title(axis: Axis) -> str:
    unit = getattr(axis.setting.kind, "unit", "")
    return axis.setting.name + ("" if unit in ("", "s", "threads") else f" ({unit})")


def heat_map(found: HeatMap, label: str, now: tuple[Any, Any]) -> Figure:
    """Every cell shows its figure, and darker is better. Cells are numbered along each axis."""
    shade = SHADES[label]

    def cell(row: Row) -> tuple[float | None, str]:
        if row["error"] or row["state"] == "stalls":
            return None, "refused" if row["error"] else "stalls"
        if shade.column == "latency_p95" and row["state"] != "catches_up" and not row["steady_latency"]:
            return None, "grows"
        if (value := row[shade.column]) is None:
            return None, "none"
        return value if shade.higher_is_better else -float(np.log(value + 1e-9)), shade.spell(value)

    def hover(row: Row) -> str:
        where = [f"{axis.setting.name}: {_tick(axis, row[axis.setting.name])}" for axis in (found.across, found.up)]
        limit = row["likely_bottleneck"] and f"likely bottleneck: {row['likely_bottleneck']}"
        return "<br>".join(map(style.escape, filter(None, [*where, row["error"], limit])))

    cells = [[cell(row) for row in line] for line in found.rows]
    best = max((value for line in cells for value, _ in line if value is not None), default=0.0)
    worst = min((value for line in cells for value, _ in line if value is not None), default=0.0)
    trace = {
        "type": "heatmap",
        "zmin": min(worst, best - _NARROWEST_SCALE * (best if shade.column == "throughput" else 1)),
        "zmax": best,
        "textfont": {"color": _INK},
        "z": [[value for value, _ in line] for line in cells],
        "text": [["" if value is None else text for value, text in line] for line in cells],
        "texttemplate": "%{text}",
        "hovertext": [[hover(row) for row in line] for line in found.rows],
        "hoverinfo": "text",
        "colorscale": _SCALE,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    gaps = [
        {"x": x, "y": y, "text": text, "showarrow": False}
        for y, line in enumerate(cells)
        for x, (value, text) in enumerate(line)
        if value is None
    ]
    shapes = []
    if now[0] in found.across.values and now[1] in found.up.values:
        x, y = found.across.values.index(now[0]), found.up.values.index(now[1])
        outline = {"color": style.BOTTLENECK, "width": 3}
        shapes.append({"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5, "line": outline})
    axes = {"xaxis": _axis(found.across), "yaxis": _axis(found.up)}
    return style.figure([trace], _title(found.across), _title(found.up), shapes=shapes, annotations=gaps, **axes)
