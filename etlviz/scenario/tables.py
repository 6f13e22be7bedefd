"""Tables for spreadsheets, in which users' names stay text."""

import csv

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def to_csv(table: pd.DataFrame, *, header: bool = True) -> str:
    """CSV in which text that a spreadsheet would take for a formula gets a leading apostrophe.

    All text is quoted, so that a spreadsheet that splits on semicolons cannot find a formula inside a name either.
    """
    safe = table.map(_as_text).rename(columns=_as_text)
    return safe.to_csv(index=False, header=header, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
