import sqlite3
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from etlviz.tracer import RollbackError, Tracer, rollback_tracers


@pytest.fixture(params=["", None], ids=["transactions", "autocommit"])
def database(request, tmp_path):
    with closing(sqlite3.connect(tmp_path / "target.db", isolation_level=request.param)) as connection:
        connection.execute("CREATE TABLE rows (id INTEGER UNIQUE)")
        yield connection


@pytest.fixture
def loading(tmp_path, database):
    """Gives a marked load that ends with `then`, and a tracer for it."""
    with Tracer(tmp_path / "trace.jsonl") as tracer:

        def make(then):
            @tracer.phase("load")
            def load(record):
                with rollback_tracers(database) as connection:
                    connection.execute("INSERT INTO rows VALUES (?)", (record,))
                    count = connection.execute("SELECT count(*) FROM rows").fetchone()[0]
                    then(connection)
                return count

            return load, *tracer.send({"t": {"input_record": 99}})

        yield make


def stored(database):
    database.commit()
    return [row[0] for row in database.execute("SELECT id FROM rows")]


def leave_a_with_block(connection):
    with connection:
        pass


@pytest.mark.parametrize("then", [lambda _: None, lambda connection: connection.commit(), leave_a_with_block])
def test_a_tracer_is_written_and_undone_while_real_rows_stay(database, loading, then):
    load, crafted = loading(then)
    load(1)
    assert load(crafted).record == 2
    load(2)
    assert stored(database) == [1, 2]


def test_a_tracer_that_fails_is_undone(database, loading):
    load, crafted = loading(lambda connection: connection.execute("INSERT INTO rows VALUES (99)"))
    with pytest.raises(sqlite3.IntegrityError):
        load(crafted)
    assert stored(database) == []


def test_a_commit_behind_its_back_is_reported(database, loading):
    load, crafted = loading(lambda _: database.commit())
    with pytest.raises(RollbackError, match="may have been stored"):
        load(crafted)


def send_through(connection, tmp_path):
    with Tracer(tmp_path / "trace.jsonl") as tracer:
        phase = tracer.phase("load")
        with phase.step(*tracer.send({"t": {"input_record": 1}})), rollback_tracers(connection) as database:
            database.cursor().execute("INSERT")


@pytest.mark.parametrize(
    ("status", "autocommit", "first", "last"),
    [(0, False, "SAVEPOINT", "rollback()"), (0, True, "BEGIN", "ROLLBACK"), (2, False, "SAVEPOINT", "RELEASE")],
    ids=["idle", "autocommit", "real rows waiting"],
)
def test_a_psycopg_connection_is_left_as_it_was_found(tmp_path, status, autocommit, first, last):
    sent = []
    connection = Mock(info=SimpleNamespace(transaction_status=status), autocommit=autocommit)
    connection.cursor().execute = lambda statement: sent.append(statement.split()[0])
    connection.rollback = lambda: sent.append("rollback()")
    send_through(connection, tmp_path)
    assert (sent[0], sent[-1]) == (first, last)


def test_nothing_is_written_where_savepoints_are_forgotten(tmp_path):
    connection = Mock()
    connection.cursor().execute.side_effect = [None, OSError("no such savepoint")]
    with pytest.raises(RollbackError, match="was not written"):
        send_through(connection, tmp_path)
    connection.rollback.assert_called_once()
