"""Other tools' files in, scenarios out.

A reader (dbt, dot, workflow, nifi, hop) takes from its format only names, links and numbers. It hands them to `tasks`
if the tool runs things one after another, or to `steps` if they overlap, and those write the pools and pipelines.
"""

from etlviz.importers import dbt, dot, hop, nifi, workflow
from etlviz.importers.files import MAX_BYTES, first_character, read_json, read_text, read_xml, unpacked
from etlviz.scenario import InputError, Scenario

__all__ = ["MAX_BYTES", "import_file"]


def import_file(content: bytes, name: str, run_results: bytes | None = None, only: str | None = None) -> Scenario:
    """The scenario for a file, whose format is told from its content.

    `name` is for a chain that the file leaves unnamed. `only` keeps one task and all that it waits for.
    """
    content = unpacked(content)
    first = first_character(content)
    document = read_json(content) if first == b"{" else {}
    if dbt.is_manifest(document):
        timings = None if run_results is None else dbt.read_run_results(run_results)
        return dbt.read(document, name, timings).scenario(only)
    if dbt.is_run_results(document):
        raise InputError("This is dbt's run_results.json, which holds only timings. Import manifest.json with it.")
    if run_results is not None:
        raise InputError("Timings from run_results.json go with a dbt manifest.json, and this file is not one.")
    if first not in (b"{", b"<"):
        return dot.read(read_text(content), name).scenario(only)
    if only is not None:
        raise InputError("Keeping only one task and its parents works for dbt and DOT files, not for this one.")
    if first == b"{":
        return nifi.read(document, name).scenario()
    root = read_xml(content)
    return (workflow.read(root, name) if root.tag in workflow.ACTION_PATHS else hop.read(root, name)).scenario()
