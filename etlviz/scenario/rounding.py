"""Tidy values for the settings that etlviz proposes."""

from etlviz.scenario import bounds

_UNITS = (86_400, 3600, 60, 1)


def round_time(seconds: float, figures: int) -> float:
    """Round in the unit that people would use, so that the file says 22min and not 1300s."""
    unit = next((unit for unit in _UNITS if seconds >= unit * 10 ** (figures - 1)), None)
    return round(seconds / unit) * unit if unit else float(f"{seconds:.{figures}g}")


def round_span(seconds: float, figures: int = 2) -> float:
    """A length of time as a person would pick it, such as 8min, within the schema's limits."""
    unit = next((unit for unit in _UNITS if seconds >= 2 * figures * unit), None)
    count = float(f"{seconds / (unit or 1):.{figures}g}")
    return min(max(round(count) * unit if unit else count, 4 * bounds.SHORTEST_TIME), bounds.LONGEST_TIME)
