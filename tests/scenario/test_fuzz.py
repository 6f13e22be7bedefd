"""Parsers either read their input or refuse it. ETLVIZ_FUZZ=100 searches 100 times longer, from a fresh seed."""

import os
import zlib
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etlviz.scenario import InputError, documents, dumps, links, loads, parse, problems, units

TIMES = int(os.environ.get("ETLVIZ_FUZZ", "1"))
fuzz = settings(max_examples=150 * TIMES, deadline=None, derandomize=TIMES == 1, database=None)

SAMPLE = (Path(__file__).parent / "version_1" / "every-key.yaml").read_bytes()
PIECES = [
    "1",
    "0",
    "9" * 30,
    "-",
    ".",
    "e",
    "e999",
    "e-999",
    "_",
    " ",
    "/",
    "%",
    ":",
    ",",
    "ms",
    "h",
    "kB",
    "²",
    "٣",
    "nan",
]
spellings = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
scalars = st.one_of(spellings, st.none(), st.booleans(), st.floats(), st.integers(), st.text(max_size=8))
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(spellings, inner, max_size=2)
)


def read_or_refuse(read, source):
    try:
        scenario = read(source)
    except InputError:
        return
    problems(scenario)
    assert links.decode(links.encode(scenario)) == loads(dumps(scenario)) == scenario


@pytest.mark.parametrize("read", [units.parse_number, units.parse_time, units.parse_rate, units.parse_size])
@fuzz
@given(scalars)
def test_units(read, value):
    with suppress(InputError):
        assert abs(read(value)) < float("inf")


@fuzz
@given(st.floats(0, 3e9))
def test_a_written_time_reads_back_exactly(seconds):
    assert units.parse_time(units.write_time(seconds)) == seconds


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


@fuzz
@given(st.integers(0, 10_000), values)
def test_any_value_in_any_place(place, value):
    data = documents.read(SAMPLE)
    found = list(places(data))
    node, key = found[place % len(found)]
    node[key] = value
    read_or_refuse(parse, data)


@fuzz
@given(
    st.integers(0, len(SAMPLE)),
    st.integers(0, 40),
    st.binary(max_size=4) | st.sampled_from([b"&a ", b"*a", b"<<: ", b"? "]),
)
def test_a_damaged_file_alone_and_in_a_link(start, length, filler):
    damaged = SAMPLE[:start] + filler + SAMPLE[start + length :]
    read_or_refuse(loads, damaged)
    read_or_refuse(links.decode, "1." + urlsafe_b64encode(zlib.compress(damaged)).decode())


@fuzz
@given(st.text(max_size=30))
def test_any_text_as_a_link(text):
    with pytest.raises(InputError):
        links.decode("1." + text)
