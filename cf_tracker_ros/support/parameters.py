"""Settings as ROS parameters."""

from __future__ import annotations

import array
import difflib
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from cf_tracker.settings import Declaration, Settings


def given_values(node: Node) -> dict[str, Any]:
    """From the command line and parameter files."""
    # rclpy has no public view of the values given for parameters that are not yet declared.
    return {name: _plain(each.value) for name, each in node._parameter_overrides.items()}


def declare_parameters(
    node: Node,
    groups: Iterable[Settings],
    change: Callable[[Mapping[str, Any]], None],
    read_only: Collection[str],
) -> None:
    """Declare every setting with its value in `groups`.

    `change` later gets the values that somebody sets. It applies them all, or raises a ValueError
    whose text goes back to the caller.
    """
    for settings in groups:
        for name, declaration in settings.declarations().items():
            value = getattr(settings, name)
            if declaration.many:
                # An empty list has no type in ROS.
                value = list(value) or [declaration.kind()]
            descriptor = _descriptor(declaration, name in read_only)
            node.declare_parameter(name, value, descriptor, ignore_override=True)

    declared = list(node.get_parameters_by_prefix(""))
    for name in sorted(given_values(node).keys() - declared):
        hint = "".join(f"; did you mean {n}?" for n in difflib.get_close_matches(name, declared, 1))
        node.get_logger().warning(f"ignoring the unknown parameter {name}{hint}")

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        try:
            change({each.name: _plain(each.value) for each in parameters})
        except (ImportError, ValueError) as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _plain(value: Any) -> Any:
    """Lists of numbers arrive as arrays, and an empty list as no value."""
    if value is None:
        return []
    return list(value) if isinstance(value, array.array) else value


def _descriptor(declaration: Declaration, read_only: bool) -> ParameterDescriptor:
    unit = f" ({declaration.unit})" if declaration.unit else ""
    descriptor = ParameterDescriptor(
        description=declaration.description + unit, read_only=read_only
    )
    if declaration.choices:
        descriptor.additional_constraints = f"one of {', '.join(declaration.choices)}"
    low, high = declaration.low, declaration.high
    if low is not None and high is not None and not declaration.many:
        if declaration.kind is int:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
        else:
            limits = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [limits]
    return descriptor
