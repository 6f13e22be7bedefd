"""Letting a crafted tracer run the real SQL without leaving a row behind."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from etlviz.tracer.crafted import in_tracer

_SAVEPOINT = "etlviz_tracer"


class RollbackError(RuntimeError):
    """A tracer's writes could not be undone."""


@contextmanager
def rollback_tracers(connection: Any) -> Iterator[Any]:
    """Yield a DB-API connection to write through. Real records get `connection` itself.

    A tracer's writes go back to a savepoint, which spares real rows that are waiting for a commit.
    No other thread may use the connection during the block.
    """
    if not in_tracer():
        yield connection
        return
    # A transaction that is left open would swallow the commit of psycopg's next `with connection.transaction()`.
    opens_transaction = _is_idle_postgres(connection)
    begins_by_hand = opens_transaction and connection.autocommit
    if begins_by_hand:
        _execute(connection, "BEGIN")
    _execute(connection, f"SAVEPOINT {_SAVEPOINT}")
    # Some databases accept a savepoint under autocommit and forget it at once. Find out before anything is written.
    _undo(connection, "The connection keeps no savepoint, so the tracer was not written. Turn autocommit off.")
    try:
        yield _Uncommitted(connection)
    finally:
        _undo(
            connection,
            "The transaction ended inside rollback_tracers, so the tracer may have been stored. "
            "Commit only through the connection that it yields.",
        )
        if begins_by_hand:
            _execute(connection, "ROLLBACK")
        elif opens_transaction:
            connection.rollback()
        else:
            _execute(connection, f"RELEASE SAVEPOINT {_SAVEPOINT}")


def _is_idle_postgres(connection: Any) -> bool:
    """DB-API cannot say whether a transaction is open; psycopg 2 and 3 can."""
    return getattr(getattr(connection, "info", None), "transaction_status", None) == 0


def _undo(connection: Any, fault: str) -> None:
    try:
        _execute(connection, f"ROLLBACK TO SAVEPOINT {_SAVEPOINT}")
    except Exception as error:
        with suppress(Exception):
            connection.rollback()  # or PostgreSQL would refuse every real record from here on
        raise RollbackError(fault) from error


def _execute(connection: Any, statement: str) -> None:
    with closing(connection.cursor()) as cursor:
        cursor.execute(statement)


class _Uncommitted:
    """A connection on which the pipeline's own commits do nothing."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def commit(self) -> None:
        pass

    def rollback(self) -> None:
        _execute(self._connection, f"ROLLBACK TO SAVEPOINT {_SAVEPOINT}")

    def __enter__(self) -> "_Uncommitted":
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind:
            self.rollback()
