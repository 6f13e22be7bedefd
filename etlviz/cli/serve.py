"""`etlviz` with no command: the dashboard."""

import contextlib
import re
import socket
from typing import Annotated

import typer


def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free one from 8501.")
    ] = None,
    prefix: Annotated[str, typer.Option(help="The path to serve under behind a reverse proxy, such as /etlviz.")] = "",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """See where a chain of ETL pipelines chokes. With no command, opens the dashboard."""
    if context.invoked_subcommand:
        return
    from etlviz.scenario import InputError

    if not re.fullmatch(r"[A-Za-z0-9_./~-]*", prefix):
        raise InputError("--prefix: a path may hold letters, digits and . _ ~ - /")
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(f"cannot listen there: {error.strerror}") from None

    from etlviz.ui import server

    with contextlib.suppress(KeyboardInterrupt):
        server.serve(host, port, prefix, open_browser=not no_browser)
