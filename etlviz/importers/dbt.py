"""dbt's manifest.json, with timings from run_results.json."""

from collections import Counter
from typing import Annotated, Any

from pydantic import BaseModel, Field

from etlviz.importers.draft import listed, tidy
from etlviz.importers.files import Keyed, Listed, first_character, read_json, shaped, unpacked
from etlviz.importers.tasks import Task, TaskGraph
from etlviz.scenario import InputError
from etlviz.scenario.units import format_time

BUILT = {"model", "seed", "snapshot"}
BUILDING_COMMANDS = {None, "build", "run", "seed", "snapshot", "retry", "clone"}
SHORTEST_SECONDS = 0.001


class _Config(BaseModel):
    materialized: str | None = None
    enabled: bool | None = True


class _DependsOn(BaseModel):
    nodes: Listed[str] = []


class _Node(BaseModel):
    name: str
    resource_type: str
    version: str | int | float | None = None
    config: _Config = _Config()
    depends_on: _DependsOn = _DependsOn()


class _Metadata(BaseModel):
    project_name: str | None = None


class _Manifest(BaseModel):
    metadata: _Metadata = _Metadata()
    nodes: Keyed[_Node]
    sources: Keyed[Any] = {}
    disabled: Keyed[Any] | Listed[Any] | None = None


class _Outcome(BaseModel):
    unique_id: str
    status: str | None = "success"
    execution_time: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    thread_id: str | None = None
    timing: list[Any] = []


class _Arguments(BaseModel):
    which: str | None = None
    threads: Annotated[int, Field(ge=0)] | None = None


class RunResults(BaseModel):
    results: Listed[_Outcome]
    args: _Arguments = _Arguments()

    def threads(self) -> int | None:
        """The arguments lack a thread count that came from the profile; then count the threads that did work."""
        workers = {outcome.thread_id for outcome in self.results if outcome.timing} - {None, "main"}
        return self.args.threads or len(workers) or None


def is_manifest(document: dict[str, Any]) -> bool:
    return "nodes" in document


def is_run_results(document: dict[str, Any]) -> bool:
    return "results" in document


def read_run_results(content: bytes) -> RunResults:
    try:
        content = unpacked(content)
        first_character(content)
        document = read_json(content)
    except InputError as error:
        raise InputError(f"run_results.json: {error}") from None
    run = shaped(RunResults, document, "dbt run_results.json")
    if run.args.which not in BUILDING_COMMANDS:
        raise InputError(
            f"run_results.json comes from dbt's '{tidy(str(run.args.which))}' command, which builds no models. "
            "Use the one that dbt build or dbt run writes."
        )
    return run


def read(document: dict[str, Any], name: str, run: RunResults | None) -> TaskGraph:
    manifest = shaped(_Manifest, document, "dbt manifest")
    nodes = {key: node for key, node in manifest.nodes.items() if node.resource_type in BUILT}
    switched_off = [key for key, node in nodes.items() if node.config.enabled is False]
    for key in switched_off:
        del nodes[key]
    if isinstance(manifest.disabled, dict):
        switched_off += [key for key in manifest.disabled if key.partition(".")[0] in BUILT]

    names = _names(nodes)
    tasks = {key: Task(names[key], runs=node.config.materialized != "ephemeral") for key, node in nodes.items()}
    edges = [(parent, key) for key, node in nodes.items() for parent in node.depends_on.nodes]
    missing = [parent for parent, _ in edges if parent not in nodes and parent not in manifest.sources]
    others = Counter(node.resource_type for node in manifest.nodes.values() if node.resource_type not in BUILT)
    notes = [
        *listed("Missing from the file, so nothing waits for them", map(tidy, missing)),
        *listed("Disabled, so left out", map(tidy, switched_off)),
        *listed("Ephemeral, so part of their children", (tidy(task.name) for task in tasks.values() if not task.runs)),
        *listed(
            "Left out, as they build no table", (f"{count:,} {tidy(kind)} nodes" for kind, count in others.items())
        ),
    ]
    graph = TaskGraph(
        manifest.metadata.project_name or name, tasks, [edge for edge in edges if edge[0] in nodes], notes
    )
    if run is not None:
        _apply_timings(graph, run)
    return graph


def _names(nodes: dict[str, _Node]) -> dict[str, str]:
    """Short names, except where two packages use the same one."""
    names = {key: node.name if node.version is None else f"{node.name}.v{node.version}" for key, node in nodes.items()}
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 else key.partition(".")[2] for key, name in names.items()}


def _apply_timings(graph: TaskGraph, run: RunResults) -> None:
    outcomes = [outcome for outcome in run.results if outcome.unique_id in graph.tasks]
    if not outcomes:
        raise InputError("run_results.json times none of the models, seeds or snapshots in this manifest.")
    for outcome in outcomes:
        if outcome.status == "success":  # the time up to a failure says nothing of the whole
            task = graph.tasks[outcome.unique_id]
            task.seconds, task.measured = max(round(outcome.execution_time, 3), SHORTEST_SECONDS), True
    untimed = (tidy(task.name) for task in graph.tasks.values() if task.runs and not task.measured)
    graph.notes += listed("No successful run in run_results.json, so their times are assumed", untimed)
    if others := sum(outcome.execution_time for outcome in run.results if outcome.unique_id not in graph.tasks):
        graph.notes.append(
            f"Tests and other nodes that are left out took {format_time(others)} of thread time, "
            "so the real run is longer than this one."
        )
    graph.threads = run.threads()
    if graph.threads is None:
        graph.notes.append("run_results.json gives no thread count, so every model starts as soon as it is ready.")
