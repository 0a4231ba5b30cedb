"""Settings as ROS parameters."""

from __future__ import annotations

import array
import difflib
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from cf_tracker.pipeline.configuration import Configuration, overridden
from cf_tracker.settings import Declaration, Settings, setting


@dataclass(frozen=True)
class TransportSettings(Settings):
    image_reliability: str = setting(
        "auto",
        "How to subscribe to images. auto is reliable unless a publisher is best-effort.",
        choices=("auto", "reliable", "best_effort"),
    )


def declare_parameters(node: Node) -> tuple[TransportSettings, Configuration]:
    """Declare every setting on `node` and return their values. A bad value is a ValueError."""
    # rclpy has no public view of the values given for parameters that are not yet declared.
    given = {name: _plain(each.value) for name, each in node._parameter_overrides.items()}
    transport = overridden(TransportSettings(), given)
    configuration = Configuration.from_values(given)
    for settings in (transport, configuration.pipeline, configuration.tracker):
        for name, declaration in settings.declarations().items():
            value = getattr(settings, name)
            if declaration.many:
                # An empty list has no type in ROS.
                value = list(value) or [declaration.kind()]
            node.declare_parameter(name, value, _descriptor(declaration), ignore_override=True)

    declared = list(node.get_parameters_by_prefix(""))
    for name in sorted(given.keys() - declared):
        hint = "".join(f"; did you mean {n}?" for n in difflib.get_close_matches(name, declared, 1))
        node.get_logger().warning(f"ignoring the unknown parameter {name}{hint}")
    return transport, configuration


def _plain(value: Any) -> Any:
    """Lists of numbers arrive as arrays, and an empty list as no value."""
    if value is None:
        return []
    return list(value) if isinstance(value, array.array) else value


def _descriptor(declaration: Declaration) -> ParameterDescriptor:
    unit = f" ({declaration.unit})" if declaration.unit else ""
    descriptor = ParameterDescriptor(description=declaration.description + unit, read_only=True)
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
