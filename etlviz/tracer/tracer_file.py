"""Reading a YAML file of crafted tracers. Imported on first use, so that timing alone needs no YAML."""

import os
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:  # YAML would keep the last, and a check would vanish unnoticed
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is repeated", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("!decimal", lambda _, node: Decimal(node.value))


def read_entries(path: str | os.PathLike[str]) -> dict[str, object]:
    try:
        entries = yaml.load(Path(path).read_bytes(), _Loader)
    except (yaml.YAMLError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    if not isinstance(entries, dict) or not entries:
        raise ValueError(f"{path} holds no tracers: each is a name with an input_record under it.")
    return {str(name): entry for name, entry in entries.items()}
