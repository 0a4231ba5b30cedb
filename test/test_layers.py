"""Imports point down the table in docs/architecture.md."""

import ast
from pathlib import Path

import pytest

LIBRARY = Path(__file__).parents[1] / "cf_tracker"
TOP_DOWN = [
    "cli",
    "replay",
    "evaluation",
    "simulation",
    "recordings",
    "bridges",
    "control",
    "pipeline",
    "geometry",
    "trackers",
    "tracker",
    "tracking",
    "locators",
    "scale",
    "filters",
    "features",
    "networks",
    "imaging",
    "numeric",
    "host",
    "stamps",
    "result",
    "decision",
    "settings",
    "box",
]
MODULES = sorted(
    str(path.relative_to(LIBRARY))
    for path in LIBRARY.rglob("*.py")
    if path.parent != LIBRARY or "__" not in path.name
)


@pytest.mark.parametrize("module", MODULES)
def test_a_module_imports_nothing_above_it(module):
    own = Path(module).parts[0].removesuffix(".py")
    above = [f"cf_tracker.{layer}." for layer in TOP_DOWN[: TOP_DOWN.index(own)]]
    imported = []
    for node in ast.walk(ast.parse((LIBRARY / module).read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}.{alias.name}." for alias in node.names]
        elif isinstance(node, ast.Import):
            imported += [f"{alias.name}." for alias in node.names]
    assert not [name for name in imported if name.startswith((*above, "cf_tracker_ros.", "rclpy."))]
