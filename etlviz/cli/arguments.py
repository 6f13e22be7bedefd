"""Arguments that several commands take."""

from enum import StrEnum
from typing import Annotated

import typer


class EngineChoice(StrEnum):
    AUTO = "auto"
    RECORDS = "records"
    FLOW = "flow"


Source = Annotated[str, typer.Argument(metavar="FILE_OR_PRESET", help="A scenario file, or a preset's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, in seconds and records per second.")]
EngineOption = Annotated[
    EngineChoice, typer.Option(case_sensitive=False, help="Record by record, aggregated, or whichever suits the size.")
]
