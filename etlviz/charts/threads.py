"""What more threads on one phase would buy."""

import numpy as np

from etlviz.analysis.threads import ThreadCurve
from etlviz.charts import style
from etlviz.charts.style import Figure


def throughput_by_threads(curve: ThreadCurve) -> Figure:
    """The phase's own curve beside the simulated chain, with the present setting and the knee."""
    mean, low, high = np.array([(figure.mean, figure.low, figure.high) for figure in curve.chain]).T
    chain = "whole chain, simulated"
    traces = [
        style.line(curve.threads, curve.own, "this phase alone, T(a)", style.NEUTRAL, "dash"),
        style.band(curve.tried, low, high, style.colour(0), chain),
        style.line(curve.tried, mean, chain, style.colour(0), mode="lines+markers"),
    ]
    shapes = [style.marker_line(curve.current, f"now: {curve.current}", style.BOTTLENECK)]
    if curve.knee:
        shapes.append(style.marker_line(curve.knee, f"knee: {curve.knee}", position="start"))
    if curve.measured:
        beyond = [(min(curve.threads), curve.measured[0]), (curve.measured[1], max(curve.threads))]
        shapes += [_extrapolated(start, end) for start, end in beyond if start < end]
    return style.figure(traces, f"Threads on {curve.phase}", "Records/s", shapes=shapes, hovermode="x unified")


def _extrapolated(start: float, end: float) -> dict[str, object]:
    return {
        "type": "rect",
        "x0": float(start),
        "x1": float(end),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "line": {"width": 0},
        "fillcolor": style.translucent(style.BLOCKED, 0.12),
        "label": {"text": "extrapolated", "textposition": "bottom right", "font": {"size": 12}},
    }
