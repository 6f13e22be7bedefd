"""A whole scenario as text that fits in an address: `1.` and then zlib-compressed JSON in URL-safe base64."""

import base64
import json
import zlib

from etlviz.scenario import bounds
from etlviz.scenario.convert import to_data
from etlviz.scenario.errors import InputError, quoted
from etlviz.scenario.files import loads
from etlviz.scenario.schema import VERSION, Scenario

_DAMAGED = "This link is cut off or damaged. Ask for it again, or for the scenario as a file."
_TOO_LARGE = "The scenario is too large for a link. Share it as a file."


def encode(scenario: Scenario) -> str:
    text = json.dumps(to_data(scenario), separators=(",", ":"), ensure_ascii=False).encode()
    token = f"{VERSION}.{base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip('=')}"
    if len(token) > bounds.LINK_CHARACTERS or len(text) > bounds.FILE_BYTES:
        raise InputError(_TOO_LARGE)
    return token


def decode(token: str) -> Scenario:
    if len(token) > bounds.LINK_CHARACTERS:
        raise InputError(_TOO_LARGE)
    version, dot, payload = token.strip().partition(".")
    if not dot or not version.isdecimal():
        raise InputError(_DAMAGED)
    if version != str(VERSION):
        raise InputError(
            f"This link has format version {quoted(version)}; this etlviz reads {VERSION}. Upgrade etlviz."
        )
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(base64.urlsafe_b64decode(payload + "==="), bounds.FILE_BYTES + 1)
    except (ValueError, zlib.error):
        raise InputError(_DAMAGED) from None
    if len(text) > bounds.FILE_BYTES:
        raise InputError(_TOO_LARGE)
    if not inflater.eof:  # zlib's checksum comes last, so a whole stream is also an unchanged one
        raise InputError(_DAMAGED)
    return loads(text)
