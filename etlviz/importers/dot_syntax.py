"""The DOT language (graphviz.org/doc/info/lang.html), read in one pass for its nodes and edges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple, NoReturn

from etlviz import pacing
from etlviz.importers.draft import check_links
from etlviz.scenario import InputError

MAX_DEPTH = 50
KEPT_ATTRIBUTES = {"label", "xlabel", "shape", "dir"}

_KEYWORDS = {"strict", "digraph", "graph", "subgraph", "node", "edge"}
_TOKEN = re.compile(
    r"""(?P<space> \s+ | (?://|\#)[^\n]* | /\*.*?\*/ )
      | "(?P<quoted> (?:[^"\\]|\\.)*+ )"
      | (?P<mark> -> | -- | [{}\[\];,=:+<] )
      | (?P<word> -?[\w.\x80-\U0010ffff]+ )""",
    re.VERBOSE | re.DOTALL,
)
_ANGLE = re.compile("[<>]")

Attributes = dict[str, str]


@dataclass
class DotGraph:
    name: str = ""
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[tuple[str, str]] = field(default_factory=list)
    end: int = 0  # where its closing brace is in the text


class _Token(NamedTuple):
    kind: str  # "name", "end", or the keyword or mark itself
    text: str
    start: int


def parse_digraph(text: str, start: int = 0) -> DotGraph:
    return _Parser(text, start).digraph()


def _fail(text: str, position: int, cause: str) -> NoReturn:
    line = text.count("\n", 0, position) + 1
    raise InputError(f"Line {line}: not valid DOT ({cause}).")


def _tokens(text: str, position: int) -> Iterator[_Token]:
    while position < len(text):
        start = position
        match = _TOKEN.match(text, start) or _fail(text, start, "an open quote, or a name that needs quotes")
        position = match.end()
        if match["quoted"] is not None:
            yield _Token("name", re.sub(r"\\\r?\n", "", match["quoted"]).replace('\\"', '"'), start)
        elif word := match["word"]:
            yield _Token(word.lower() if word.lower() in _KEYWORDS else "name", word, start)
        elif match["mark"] == "<":
            position = _end_of_html(text, start)
            yield _Token("name", text[start:position], start)
        elif match["mark"]:
            yield _Token(match["mark"], "", start)
    while True:
        yield _Token("end", "", len(text))


def _end_of_html(text: str, start: int) -> int:
    depth = 0
    for angle in _ANGLE.finditer(text, start):
        depth += 1 if angle[0] == "<" else -1
        if depth == 0:
            return angle.end()
    _fail(text, start, "a < that is never closed")


class _Parser:
    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.tokens = _tokens(text, start)
        self.next = next(self.tokens)
        self.graph = DotGraph()

    def digraph(self) -> DotGraph:
        self.take("strict")
        if self.next.kind == "graph":
            self.fail("an undirected graph does not say which task comes first; write digraph and ->")
        self.expect("digraph")
        if self.next.kind == "name":
            self.graph.name = self.name()
        self.block(0, {})
        self.graph.end = self.next.start
        return self.graph

    def block(self, depth: int, inherited: dict[str, Attributes]) -> list[str]:
        """Reads `{ statements }` and gives the nodes named in it."""
        if depth > MAX_DEPTH:
            self.fail(f"subgraphs are nested more than {MAX_DEPTH} deep")
        self.expect("{")
        defaults = dict(inherited)
        members: list[str] = []
        while self.next.kind != "}":
            if (kind := self.next.kind) in ("graph", "node", "edge"):
                self.take(kind)
                defaults[kind] = defaults.get(kind, {}) | self.attributes()
            elif not self.take(";"):
                members += self.statement(depth, defaults)
        if depth:  # what follows the last brace may be a log line, so it is never read
            self.take("}")
        return list(dict.fromkeys(members))

    def statement(self, depth: int, defaults: dict[str, Attributes]) -> list[str]:
        pacing.give_way()
        sides = [self.side(depth, defaults)]
        while self.take("->"):
            sides.append(self.side(depth, defaults))
        attributes = self.attributes()
        if len(sides) == 1:
            for node in sides[0]:
                self.graph.nodes[node].update(attributes)
        backwards = (defaults.get("edge", {}) | attributes).get("dir") == "back"
        for tails, heads in pairwise(sides):
            check_links(len(self.graph.edges) + len(tails) * len(heads))
            self.graph.edges += product(heads, tails) if backwards else product(tails, heads)
        return [node for side in sides for node in side]

    def side(self, depth: int, defaults: dict[str, Attributes]) -> list[str]:
        """The nodes at one end of an edge; none for `key = value`."""
        if self.take("subgraph") or self.next.kind == "{":
            self.take("name")
            return self.block(depth + 1, defaults)
        nodes: list[str] = []
        while not nodes or self.take(","):
            node = self.name()
            if self.take("="):
                self.name()
                return nodes
            while self.take(":"):
                self.name()
            self.graph.nodes.setdefault(node, dict(defaults.get("node", {})))
            check_links(len(self.graph.nodes))
            nodes.append(node)
        return nodes

    def attributes(self) -> Attributes:
        found = {}
        while self.take("["):
            while not self.take("]"):
                key = self.name()
                value = self.name() if self.take("=") else "true"
                if key in KEPT_ATTRIBUTES:
                    found[key] = value
                self.take(",")
                self.take(";")
        return found

    def name(self) -> str:
        parts = [self.expect("name")]
        while self.take("+"):
            parts.append(self.expect("name"))
        return "".join(parts)

    def take(self, kind: str) -> bool:
        found = self.next.kind == kind
        if found:
            self.next = next(self.tokens)
        return found

    def expect(self, kind: str) -> str:
        token = self.next
        if not self.take(kind):
            wanted = "a name" if kind == "name" else f"'{kind}'"
            self.fail("the file ends before the graph does" if token.kind == "end" else f"expected {wanted}")
        return token.text

    def fail(self, cause: str) -> NoReturn:
        _fail(self.text, self.next.start, cause)
