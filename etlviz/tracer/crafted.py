"""Crafted tracers: records whose right output at each phase is known."""

import copy
import os
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

inside_tracer: ContextVar[bool] = ContextVar("inside_tracer", default=False)


def in_tracer() -> bool:
    """Whether the running phase holds a crafted tracer. Ask before a side effect that cannot be rolled back."""
    return inside_tracer.get()


@dataclass(frozen=True)
class Crafted:
    """The envelope in which a tracer travels between phases. Inside a phase, the code sees only `record`."""

    name: str
    id: str
    record: Any
    outputs: Mapping[str, Any]  # by phase
    errors: Mapping[str, str]  # by phase: the name of the exception that it should raise


def craft(name: str, entry: object, phases: Collection[str]) -> Crafted:
    if not isinstance(entry, Mapping) or "input_record" not in entry:
        raise ValueError(f"Tracer {name!r} needs an input_record.")
    outputs, errors = {}, {}
    for key, value in entry.items():
        if str(key).endswith("_output_record"):
            outputs[_phase_meant(name, key.removesuffix("_output_record"), phases)] = value
        elif str(key).endswith("_error"):
            errors[_phase_meant(name, key.removesuffix("_error"), phases)] = str(value)
        elif key != "input_record":
            raise ValueError(f"Tracer {name!r}: {key!r} should be input_record, PHASE_output_record or PHASE_error.")
    # A YAML alias can make the input and an expected output one object, which a phase may then change in place.
    return Crafted(name, os.urandom(6).hex(), copy.deepcopy(entry["input_record"]), outputs, errors)


def _phase_meant(tracer: str, written: str, phases: Collection[str]) -> str:
    matches = [phase for phase in phases if written in (phase, phase.rpartition(".")[2])]
    if len(matches) == 1:
        return matches[0]
    cause = "could be any of" if matches else "is not one of the marked phases"
    raise ValueError(f"Tracer {tracer!r}: {written!r} {cause}: {', '.join(matches or phases) or 'none so far'}.")
