"""Tables in the terminal."""


def print_rows(rows: list[dict[str, str]]) -> None:
    """Rows that share their keys, under those keys. Cells are text, never Rich markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if not rows:
        return
    table = Table(*(Column(Text(key), overflow="fold") for key in rows[0]), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(Text, row.values()))
    Console(width=None if Console().is_terminal else 160).print(table)
