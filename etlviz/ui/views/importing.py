"""Upload another tool's file, see what it becomes, and open it."""

from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from etlviz.importers import import_file
from etlviz.scenario import Scenario
from etlviz.ui import jobs, state, text

_NOTES_SHOWN = 20


@dataclass(frozen=True)
class _Upload:
    file: UploadedFile

    def __getstate__(self) -> str:
        """A job is known by its pickled arguments, and pickling 100 MB on every run would be felt."""
        return self.file.file_id


def show() -> None:
    page = state.current()
    text.say(
        "Bring a dbt manifest.json, a DOT graph from Airflow or DVC, a NiFi flow, or a Hop or Kettle pipeline, "
        "workflow or job. Only names, links and numbers are taken: no SQL, passwords or connection details.",
        "note",
    )
    left, right = st.columns(2)
    file = left.file_uploader("Pipeline file", key="import-file")
    timings = right.file_uploader("For dbt, timings from run_results.json (optional)", key="import-timings")
    if file is None:
        if page.scenario.import_notes:
            text.say("Notes from importing the chain that is open", "subheading")
            _show_notes(page.scenario)
        return
    only = st.text_input(
        "For dbt or DOT, keep only this task and its ancestors (optional)", key=f"import-only-{file.file_id}"
    )
    uploads = _Upload(file), timings and _Upload(timings)
    if scenario := jobs.result("Reading the file", _read, *uploads, only.strip() or None, shared=False):
        assumed = sum(len(part.assumed) for part in (*scenario.pools.values(), *scenario.pipelines.values()))
        text.figures(
            [
                ("Chain", scenario.name, ""),
                ("Pipelines", f"{len(scenario.pipelines):,}", ""),
                ("Assumed values", f"{assumed:,}", "marked until you set them" if assumed else ""),
            ]
        )
        st.button("Open this chain", type="primary", on_click=_open, args=(page, scenario))
        _show_notes(scenario)


def _read(upload: _Upload, timings: _Upload | None, only: str | None) -> Scenario:
    run_results = timings.file.getvalue() if timings else None
    return import_file(upload.file.getvalue(), PurePath(upload.file.name).stem, run_results, only)


def _open(page: state.Page, scenario: Scenario) -> None:
    page.open(scenario)
    page.view = None


def _show_notes(scenario: Scenario) -> None:
    for note in scenario.import_notes[:_NOTES_SHOWN]:
        text.say(note, "warning")
    if len(scenario.import_notes) > _NOTES_SHOWN:
        text.say("There are more notes in the scenario file and the report.", "note")
