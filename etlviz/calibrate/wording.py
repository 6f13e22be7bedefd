"""Other people's text inside our sentences."""

from collections.abc import Iterable
from itertools import islice

from etlviz.scenario.errors import quoted


def printable(text: str) -> str:
    """On one line, of bounded length, and with no control character that a terminal would act on."""
    text = text[:300]
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [quoted(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "")
