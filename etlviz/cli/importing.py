"""`etlviz import`: another tool's file in, a scenario out."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def import_chain(
    file: Annotated[Path, typer.Argument(help="dbt manifest.json, DOT, NiFi JSON, .hpl, .hwf, .ktr or .kjb.")],
    timings: Annotated[
        Path | None, typer.Argument(help="dbt's run_results.json, for each model's time.", metavar="[RUN_RESULTS]")
    ] = None,
    run_results: Annotated[Path | None, typer.Option(help="The same, as an option.")] = None,
    only: Annotated[str | None, typer.Option(help="Keep only this task and all it waits for.", metavar="TASK")] = None,
) -> None:
    """Turn a dbt, Airflow, DVC, NiFi, Hop or Kettle file into scenario YAML on standard output."""
    from etlviz.importers import MAX_BYTES, import_file
    from etlviz.scenario import InputError, dumps, read_bytes

    timings = timings or run_results
    content, times = read_bytes(file, MAX_BYTES), read_bytes(timings, MAX_BYTES) if timings else None
    try:
        scenario = import_file(content, file.stem, times, only)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    sys.stdout.buffer.write(dumps(scenario).encode())
    for note in scenario.import_notes:
        print(note, file=sys.stderr)
