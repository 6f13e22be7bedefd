"""What each phase does to a record, which here is one file of orders."""

import csv
import datetime
import json
import lzma
import sqlite3
import threading
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from etlviz.tracer import rollback_tracers

CODECS: dict[str, tuple[Callable[[bytes], bytes], Callable[[bytes], bytes]]] = {
    "xz": (partial(lzma.compress, filters=[{"id": lzma.FILTER_LZMA2, "dict_size": 1 << 16}]), lzma.decompress),
    "zlib": (partial(zlib.compress, level=1), zlib.decompress),
}


def parse(file: bytes) -> list[dict[str, Any]]:
    return [
        {
            "id": int(row["id"]),
            "title_case_name": row["name"].title(),
            "float_price": float(row["cost"]),
            "total": round(float(row["cost"]) * int(row["quantity"]), 2),
            "weekday": datetime.date.fromisoformat(row["placed"]).isoweekday(),
        }
        for row in csv.DictReader(file.decode().splitlines())
    ]


def pack(codec: str, orders: list[dict[str, Any]]) -> bytes:
    return CODECS[codec][0](json.dumps(orders).encode())


def unpack(codec: str, packed: bytes) -> str:
    return CODECS[codec][1](packed).decode()


class Warehouse:
    """SQLite takes one writer at a time, so the load threads share a connection under a lock."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(path, check_same_thread=False)
        self._connection.executescript(
            """PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS orders (id INTEGER, name TEXT, price REAL, total REAL, weekday INTEGER);"""
        )

    def load(self, orders: str) -> int:
        with self._lock, rollback_tracers(self._connection) as connection, connection:
            return connection.execute(
                """INSERT INTO orders SELECT value ->> 'id', value ->> 'title_case_name', value ->> 'float_price',
                value ->> 'total', value ->> 'weekday' FROM json_each(?)""",
                (orders,),
            ).rowcount

    def close(self) -> None:
        self._connection.close()
