"""A real server and a real Chromium, for the benchmarks and the browser tests."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import Browser, Playwright

NO_CHROMIUM = "no Chromium: install your system's, or run `.venv/bin/playwright install chromium`"
ETLVIZ = [sys.executable, "-c", "from etlviz.cli import main; main()"]


def launch_chromium(playwright: Playwright) -> Browser | None:
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = next(on_path, playwright.chromium.executable_path)
    return playwright.chromium.launch(executable_path=program) if Path(program).exists() else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command: list[str], url: str, cwd: Path | None = None) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command until the block ends, which begins once Streamlit answers at `url`."""
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while not _is_healthy(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.1)
        yield process
    finally:
        process.kill()
        process.wait()


def _is_healthy(url: str) -> bool:
    try:
        with build_opener(ProxyHandler({})).open(f"{url}_stcore/health", timeout=5):
            return True
    except OSError:
        return False


@contextmanager
def dashboard(port: int | None = None, prefix: str = "") -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """The `etlviz` command on loopback: its address and its process."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}{prefix}/"
    with serving([*ETLVIZ, "--no-browser", "--port", str(port), "--prefix", prefix], url) as process:
        yield url, process
