"""What a section of the report is made of. Every string is plain text, which the template escapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Chart:
    figure: Any  # a dict in Plotly's schema, or a graph_objects figure
    caption: str
    height: int = 270


@dataclass(frozen=True)
class Picture:
    svg: str  # the one exception: markup from `charts.picture`, which has escaped the names in it


Block = Text | Bullets | Table | Chart | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
