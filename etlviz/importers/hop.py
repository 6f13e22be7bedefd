"""Apache Hop pipelines (.hpl) and Pentaho Kettle transformations (.ktr). Hop calls a step a transform."""

from typing import Any
from xml.etree.ElementTree import Element

from etlviz.importers.draft import arrow, check_count, listed, tidy
from etlviz.importers.files import text_at
from etlviz.importers.steps import Hop, Outlet, Step, StepGraph
from etlviz.scenario import InputError

ASSUMED_SECONDS = 0.001
ASSUMED_ROWS = 10_000
DEFAULT_ROW_SET = 10_000

STEP_TAGS = {"pipeline": "transform", "transformation": "step"}
# These pick the hop for each row themselves, whatever their <distribute> says.
ROUTERS = {"FilterRows", "JavaFilter", "SwitchCase"}
ROUTE_TAGS = ("send_true_to", "send_false_to")
JOINS = {"MergeJoin", "MultiwayMergeJoin", "MergeRows", "JoinRows"}
LOOKUPS = {"StreamLookup", "FuzzyMatch"}
HOLD_ALL = {"SortRows", "MemoryGroupBy", "ReservoirSampling", "BlockingStep", "BlockingTransform"}
CHANGE_COUNT = {
    *("GroupBy", "MemoryGroupBy", "Unique", "UniqueRowsByHashSet", "SampleRows", "ReservoirSampling", "CloneRow"),
    *("Normaliser", "Denormaliser", "Flattener", "SplitFieldToRows3", "DBJoin", "BlockingStep", "BlockingTransform"),
    *("DynamicSQLRow", "UnivariateStats"),
}


def read(root: Element, name: str) -> StepGraph:
    if root.tag in ("template", "flowController"):
        raise InputError("This is NiFi's XML. Import JSON instead: Download flow definition, or conf/flow.json.gz.")
    if root.tag not in STEP_TAGS:
        raise InputError("This XML is neither Hop's (.hpl, .hwf) nor Kettle's (.ktr, .kjb).")
    tag = STEP_TAGS[root.tag]
    elements = _by_name(root.findall(tag))
    row_set = _count(root, "info/size_rowset")  # Hop keeps it in the run configuration, outside this file
    capacity = row_set or DEFAULT_ROW_SET
    # Rows pile up in front of a lookup or join. A guess of more than its queue holds would invent a deadlock.
    waits = any(text_at(element, "type") in JOINS | LOOKUPS for element in elements.values())
    rows = min(ASSUMED_ROWS, capacity) if waits else ASSUMED_ROWS
    steps = {key: _step(key, element, rows) for key, element in elements.items()}

    enabled, disabled, broken = [], [], []
    for element in root.iterfind("order/hop"):
        ends = (text_at(element, "from"), text_at(element, "to"))
        if not all(end in steps for end in ends):
            broken.append(ends)
        elif text_at(element, "enabled") == "N":
            disabled.append(ends)
        else:
            enabled.append(ends)
    for _, key in enabled:  # an input step that is fed reads a whole file or query for each row
        steps[key].changes_count |= text_at(elements[key], "type").endswith("Input")
    cut_off = _cut_off(enabled, disabled)
    for key in cut_off:
        steps[key].supply = {"records": 0}

    error_hops = {
        (text_at(error, f"source_{tag}"), text_at(error, f"target_{tag}"))
        for error in root.iterfind(f"{tag}_error_handling/error")
        if text_at(error, "is_enabled") == "Y"
    }
    copying = {key for key, element in elements.items() if text_at(element, "distribute") == "N"}
    hops = [
        _hop(steps[source], steps[target], capacity, source in copying, (source, target) in error_hops)
        for source, target in dict.fromkeys(enabled)
    ]
    repeated = (f"{arrow(hop.source, str(hop.target))} (×{hop.copies})" for hop in hops if hop.copies > 1)
    notes = [
        *listed("Disabled hops, left out", (arrow(*ends) for ends in disabled)),
        *listed("Reached only by disabled hops, so given no records", map(tidy, cut_off)),
        *listed("Hops to or from a step that is missing from the file", (arrow(*ends) for ends in broken)),
        *listed("Copied rows go to every copy of the next step, which multiplies them", repeated),
    ]
    return StepGraph(text_at(root, "info/name") or name, steps, hops, notes, capacity_known=row_set is not None)


def _by_name(elements: list[Element]) -> dict[str, Element]:
    check_count(len(elements), "steps")
    named: dict[str, Element] = {}
    for number, element in enumerate(elements, 1):
        name = text_at(element, "name")
        if not name:
            raise InputError(f"Step number {number} has no name.")
        if named.setdefault(name, element) is not element:
            raise InputError(f"Two steps are named '{tidy(name)}', so their hops cannot be told apart.")
    return named


def _step(name: str, element: Element, assumed_rows: int) -> Step:
    kind = text_at(element, "type")
    routes = kind == "SwitchCase" or (kind in ROUTERS and any(text_at(element, tag) for tag in ROUTE_TAGS))
    # A partitioned step runs once for each partition, and a variable is set outside the file.
    threads = _count(element, "copies") if text_at(element, "partitioning/method") in ("", "none") else None
    return Step(
        name,
        ASSUMED_SECONDS,
        _supply(element, threads or 1) or {"records": assumed_rows, "assumed": ["records"]},
        threads,
        shares_known=not routes,
        changes_count=kind in CHANGE_COUNT or (kind in ROUTERS and not _has_both_ways(element, kind)),
        holds_all=kind in HOLD_ALL,
        joins=kind in JOINS,
        reference=(text_at(element, "from") or None) if kind in LOOKUPS else None,
    )


def _has_both_ways(router: Element, kind: str) -> bool:
    """A router with nowhere to send some rows drops them."""
    if kind == "SwitchCase":
        return bool(text_at(router, "default_target_transform") or text_at(router, "default_target_step"))
    return all(text_at(router, tag) for tag in ROUTE_TAGS)


def _supply(element: Element, copies: int) -> dict[str, Any] | None:
    """The rows that a step makes, where the file says. Every copy makes them all."""
    kind = text_at(element, "type")
    if kind == "RowGenerator" and text_at(element, "never_ending") == "Y":
        interval = _count(element, "interval_in_ms")
        return {"rate": copies * 1000 / interval} if interval else None
    if kind == "RowGenerator" and (limit := _count(element, "limit")):
        return {"records": copies * limit}
    if kind == "DataGrid" and (lines := element.findall("data/line")):
        return {"records": copies * len(lines)}
    return None


def _hop(source: Step, target: Step, capacity: int, copying: bool, for_errors: bool) -> Hop:
    # Each copy of a step has a row set to every copy of the next, or to just its own twin if their numbers are equal.
    # Copying fills all of those row sets, and distributing deals rows round them.
    row_sets = 1 if (source.threads or 1) == (target.threads or 1) else target.threads or 1
    if for_errors:
        return Hop(source.name, target.name, Outlet("errors", "error"), capacity)
    if not source.shares_known:
        return Hop(source.name, target.name, Outlet(target.name), capacity)
    if copying:
        return Hop(source.name, target.name, Outlet("all"), capacity, copies=row_sets)
    return Hop(source.name, target.name, Outlet(target.name, weight=row_sets), capacity)


def _cut_off(enabled: list[tuple[str, str]], disabled: list[tuple[str, str]]) -> list[str]:
    fed = {target for _, target in enabled}
    return [target for _, target in disabled if target not in fed]


def _count(element: Element, path: str) -> int | None:
    """A positive whole number, or None for anything else, such as ${A_VARIABLE}."""
    text = text_at(element, path)
    return (int(text) or None) if text.isdecimal() and len(text) < 19 else None
