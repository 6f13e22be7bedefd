import sqlite3
from contextlib import closing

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
