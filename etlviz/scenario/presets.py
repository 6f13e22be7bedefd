"""The scenarios that ship with etlviz, one YAML file each."""

import os
from functools import cache
from pathlib import Path

from etlviz.scenario.errors import InputError, nearest, quoted
from etlviz.scenario.files import load_file
from etlviz.scenario.schema import Scenario

_PACKAGE = Path(__file__).parent.parent
FOLDER = _PACKAGE / "_presets" if (_PACKAGE / "_presets").is_dir() else _PACKAGE.parent / "presets"  # wheel, checkout
_SHAPES_FIRST = (
    "line",
    "wishbone",
    "primary-flow",
    "tree",
    "fork",
    "right-deep-hierarchy",
    "butterfly",
    "alternative-paths",
)


def names() -> list[str]:
    """The presets' link names, in gallery order."""
    found = sorted(path.stem for path in FOLDER.glob("*.yaml"))
    return [name for name in _SHAPES_FIRST if name in found] + [name for name in found if name not in _SHAPES_FIRST]


def _link_name(name: str) -> str:
    return name.strip().lower().replace(" ", "-").replace("_", "-")


@cache
def _read(name: str) -> Scenario:
    return load_file(FOLDER / f"{name}.yaml")


def load(name: str) -> Scenario:
    if _link_name(name) not in names():
        raise InputError(f"there is no preset {quoted(name)}.{nearest(name, names())}")
    return _read(_link_name(name))


def file_or_preset(source: str | os.PathLike[str]) -> Scenario:
    """The scenario in a file, or else the preset of that name."""
    name = os.fspath(source)
    is_word = name.replace("-", "").replace("_", "").replace(" ", "").isalnum() and len(name) < 100
    if not is_word or Path(name).is_file():
        return load_file(name)
    if _link_name(name) not in names():
        raise InputError(f"there is no file or preset {quoted(name)}.{nearest(name, names())}")
    return load(name)
