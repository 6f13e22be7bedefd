"""The few words that a drawn pool or pipeline carries, the same on the canvas and in a picture."""

from collections.abc import Collection

from etlviz import pacing
from etlviz.scenario import Phase, Pool, Scenario, units

POOL_LETTERS, PIPELINE_LETTERS = 13, 17  # in a line of its name


def name_lines(name: str, width: int) -> list[str]:
    """One or two lines, broken at a separator if one is in reach. Too long a name loses its middle, not its end."""
    pacing.give_way()
    if len(name) <= width:
        return [name]
    if len(name) > 2 * width:
        return [f"{name[: width - 1]}…", name[-width:].strip()]
    breaks = [at for at in range(len(name) - width, width + 2) if name[at - 1] in (" " if at > width else " _./-:")]
    at = min(breaks, key=lambda at: abs(2 * at - len(name)), default=(len(name) + 1) // 2)
    return [line for line in (name[:at].strip(), name[at:].strip()) if line]


def source_caption(pool: Pool) -> str:
    """What arrives by itself: `800/s`, `200–900/s`, `4.5 million records`."""
    if pool.records == "unlimited":
        return "unlimited"
    parts = [] if pool.records is None else [units.format_number(pool.backlog)]
    if pool.rate is None:
        return f"{parts[0]} record{'' if pool.backlog == 1 else 's'}" if parts else ""
    rates = [rate for _, rate in pool.rate_steps]
    period, unit = (3600, "h") if 0 < max(rates) < 0.1 else (1, "s")
    span = dict.fromkeys(units.format_number(rate * period) for rate in (min(rates), max(rates)))
    return " + ".join([*parts, f"{'–'.join(span)}/{unit}"])


def pool_tags(pool: Pool, inputs: list[str], outputs: list[str]) -> list[str]:
    """What a pool does, in the order that records meet it. A merge or split is always named, even the default."""
    tags = [source_caption(pool), pool.merge * (len(inputs) > 1), "hold all" * bool(pool.hold)]
    return [tag for tag in (*tags, pool.split * (len(outputs) > 1)) if tag]


def pipeline_tags(scenario: Scenario, name: str) -> list[str]:
    line = scenario.pipelines[name]
    tags = {
        "main": scenario.pools[line.target].main == name,
        units.format_share(line.share or 0): line.share is not None,
        f"×{units.format_number(line.selectivity)}": line.selectivity != 1,
    }
    return [tag for tag, applies in tags.items() if applies]


def thread_caption(phase: Phase) -> str:
    counts = [count for _, count in phase.thread_steps]
    return "–".join(dict.fromkeys(map(str, (min(counts), max(counts)))))


def limiting_phases(scenario: Scenario, bottlenecks: Collection[str]) -> dict[str, str]:
    """The phases to mark, each with the shared limit that holds it back, or "" if it is a bottleneck itself."""
    shared = {phase: name for name in bottlenecks if name in scenario.limits for phase in scenario.limits[name].phases}
    return shared | {name: "" for name in bottlenecks if name not in scenario.limits}
