"""A stand-in for a remote object store: a process that serves CSV files of orders on loopback."""

import io
import multiprocessing
import random
import socket
import socketserver
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

FILES = 64
ROUND_TRIP = 0.02  # loopback has no distance, so each reply is held for this long; nothing else in the chain sleeps
_TRACER_FILE = "id,name,cost,quantity,placed\n1234,test name with single' quotes,1234.5,2,2024-02-29\n"
_WORDS = ["red", "steel", "garden", "folding", "oak", "lamp", "chair", "kettle", "rack", "brush", "cable", "mat"]


def order_file(number: int) -> bytes:
    """Made-up orders. Files differ in length, as real exports do."""
    draw = random.Random(number)
    rows = (
        f"{number * 10_000 + row},{' '.join(draw.sample(_WORDS, 3))},{draw.uniform(1, 500):.2f},"
        f"{draw.randint(1, 9)},2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}\n"
        for row in range(draw.randint(200, 600))
    )
    return ("id,name,cost,quantity,placed\n" + "".join(rows)).encode()


def _serve(parent: Connection) -> None:
    files = {f"orders-{number}.csv": order_file(number) for number in range(FILES)}
    files["tracer.csv"] = _TRACER_FILE.encode()
    files["tracer-bad-cost.csv"] = _TRACER_FILE.replace("1234.5", "free").encode()

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            for request in self.rfile:
                body = files[request.decode().strip()]
                time.sleep(ROUND_TRIP)
                self.wfile.write(b"%d\n%b" % (len(body), body))

    socketserver.ThreadingTCPServer.request_queue_size = 128
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        parent.send(server.server_address[1])
        server.serve_forever()


@contextmanager
def running_store() -> Iterator[int]:
    """Start the store and yield its port."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        process.terminate()
        process.join()


class StoreClient:
    """One connection, for one thread."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._replies = io.BufferedReader(self._socket.makefile("rb", 0), 65_536)

    def fetch(self, name: str) -> bytes:
        self._socket.sendall(f"{name}\n".encode())
        return self._replies.read(int(self._replies.readline()))

    def close(self) -> None:
        self._replies.close()
        self._socket.close()
