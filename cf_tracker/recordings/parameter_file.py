"""A ROS 2 parameter file, read as a node would read it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

NODE_NAME = "cf_tracker"
MAX_BYTES = 2**20

_SECTION = "ros__parameters"
_TRUE = re.compile("[yY]|yes|Yes|YES|true|True|TRUE|on|On|ON")
_FALSE = re.compile("[nN]|no|No|NO|false|False|FALSE|off|Off|OFF")
_WHOLE = {10: r"[-+]?[1-9]\d*", 8: "[-+]?0[0-7]*", 16: "[-+]?0[xX][0-9a-fA-F]+"}
_REAL = re.compile(r"(?ai)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)")
_YAML_REALS = {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf, ".nan": math.nan}


def read_parameters(path: Path, node: str = "") -> tuple[str, dict[str, Any]]:
    """A node's full name, and the values that the file gives it.

    Without `node`, it is the file's only `cf_tracker`, in whatever namespace.
    """
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a parameter file")
    try:
        text = path.read_bytes()
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
            raise ValueError("ROS does not read YAML aliases (*name); write the values out")
        documents = yaml.compose_all(text, yaml.BaseLoader)
        sections = [section for document in documents for section in _sections(document, "")]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise ValueError(f"{path} is not a ROS parameter file: {cause}") from None
    if not sections:
        raise ValueError(f"{path} is not a ROS parameter file: it has no {_SECTION}")
    patterns = [pattern for pattern, _ in sections]
    node = node or _only_tracker(path, patterns)
    if not any(_matches(pattern, node) for pattern in patterns):
        raise ValueError(
            f"{path} has nothing for the node {node}, only for {', '.join(patterns)}; use --node"
        )
    values: dict[str, Any] = {}
    # ROS gathers the sections of one name where the first of them stands.
    for pattern, section in sorted(sections, key=lambda each: patterns.index(each[0])):
        if _matches(pattern, node):
            values.update(section)
    return node, values


def _only_tracker(path: Path, patterns: list[str]) -> str:
    names = {
        re.sub(r"/\*\*?$", f"/{NODE_NAME}", pattern).replace("/**", "").replace("/*", "/robot")
        for pattern in patterns
        if pattern.endswith((f"/{NODE_NAME}", "*")) and pattern not in ("/**", f"/**/{NODE_NAME}")
    }
    if len(names) > 1:
        raise ValueError(f"{path} is for several nodes; choose --node {' or '.join(sorted(names))}")
    return names.pop() if names else f"/{NODE_NAME}"


def _matches(pattern: str, node: str) -> bool:
    wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
    parts = (wildcards.get(part, f"/{re.escape(part)}") for part in pattern.split("/") if part)
    return bool(re.fullmatch("".join(parts), node))


def _sections(node: yaml.Node, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in _entries(node, f"expected NODE: {_SECTION}: NAME: VALUE"):
        if key == _SECTION and name:
            yield name, dict(_values(value, ""))
        else:
            yield from _sections(value, f"{name}/{key.strip('/')}")


def _values(node: yaml.Node, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in _entries(node, f"expected NAME: VALUE, indented under {_SECTION}"):
        if isinstance(value, yaml.MappingNode):
            yield from _values(value, f"{prefix}{key}.")
        elif isinstance(value, yaml.SequenceNode):
            yield prefix + key, [_scalar(item) for item in value.value]
        else:
            yield prefix + key, _scalar(value)


def _entries(node: yaml.Node, expectation: str) -> list[tuple[str, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise _at(node, expectation)
    return [(str(key.value), value) for key, value in node.value]


def _scalar(node: yaml.Node) -> Any:
    """Typed as ROS does it: unlike YAML 1.1, 1e-3 is a number and 1:30 is not."""
    if not isinstance(node, yaml.ScalarNode):
        raise _at(node, "a list may hold only plain values")
    text = node.value
    if node.style:
        return text
    if not text:
        raise _at(node, "a value is missing")
    if _TRUE.fullmatch(text) or _FALSE.fullmatch(text):
        return bool(_TRUE.fullmatch(text))
    for base, pattern in _WHOLE.items():
        if re.fullmatch(pattern, text, re.ASCII):
            return int(text, base)
    return float(text) if _REAL.fullmatch(text) else _YAML_REALS.get(text.lower(), text)


def _at(node: yaml.Node, cause: str) -> ValueError:
    return ValueError(f"line {node.start_mark.line + 1}: {cause}")
