"""Serving the built front end, and the plotly.js that the plotly package ships."""

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_FILES = {path.name: path for path in (Path(__file__).parent / "static").glob("*.js")}
_FILES["plotly.min.js"] = Path(str(files("plotly") / "package_data" / "plotly.min.js"))


@cache
def folder() -> str:
    """The assets' address relative to the page. It changes with their content, so browsers keep them for good."""
    digest = hashlib.sha256(b"".join(_content(name) for name in sorted(_FILES)))
    return f"etlviz-assets/{digest.hexdigest()[:12]}"


@cache
def _content(name: str) -> bytes:
    return _FILES[name].read_bytes()


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_content(name), compresslevel=6)


def _serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _FILES:
        return Response(status_code=404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(_compressed(name), media_type="text/javascript", headers=headers | {"Content-Encoding": "gzip"})
    return Response(_content(name), media_type="text/javascript", headers=headers)


# Streamlit does not put its path prefix in front of an app's own routes.
ROUTE = Route("/{prefix:path}etlviz-assets/{version}/{name}", _serve)
