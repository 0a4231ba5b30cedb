"""A launch file's arguments. One that it does not declare sets the parameter of that name."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description import LaunchDescription
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from cf_tracker import tracker_names, tracker_settings
from cf_tracker.cli.values import setting_value
from cf_tracker.recordings.parameter_file import NODE_NAME, read_parameters
from cf_tracker.settings import Declaration
from cf_tracker_ros.tracker.settings import NodeSettings

Actions = Callable[[dict[str, str], dict[str, Any]], list[Any]]
"""Takes the declared arguments' texts, and the parameters that any argument sets."""

_COMMON = {
    **NodeSettings.declarations(),
    "tracker": Declaration(str, "", choices=tracker_names()),
    "model_dir": Declaration(str, ""),
    "use_sim_time": Declaration(bool, ""),
}
"""The parameters that are known without loading NumPy, OpenCV and Numba into the launch."""

_READ_BY_LAUNCH = {
    "emulate_tty",
    "launch-prefix",
    "launch-prefix-filter",
    "ros_namespace",
    "sigkill_timeout",
    "sigterm_timeout",
}


def launch_description(
    arguments: Mapping[str, str],
    actions: Actions,
    other_nodes: Mapping[str, Mapping[str, Declaration]] | None = None,
) -> LaunchDescription:
    """Declare `arguments` with their descriptions. `other_nodes` has their parameters by name."""
    nodes = {NODE_NAME: _COMMON, **(other_nodes or {})}
    common = {name: each for declared in nodes.values() for name, each in declared.items()}

    def resolved(context: Any) -> list[Any]:
        texts = context.launch_configurations
        values = {name: texts[name] for name in arguments}
        in_file = _read_file(values, texts.get("ros_namespace", ""), nodes)
        given = _given_names(context, description)
        others = set(texts if given is None else given) - values.keys() - _READ_BY_LAUNCH
        known = common
        if others - common.keys():
            tracker = values["tracker"] or in_file.get("tracker", tracker_names()[0])
            known = {**_tracker_declarations(tracker), **common}
            if given is not None and (strangers := sorted(others - known.keys())):
                close = difflib.get_close_matches(strangers[0], [*arguments, *known], n=1)
                raise ValueError(
                    f"{strangers[0]} is no argument of this launch file, nor a parameter with"
                    f" tracker {tracker}" + "".join(f"; did you mean {each}?" for each in close)
                )
        names = (others & known.keys()) | (values.keys() & common.keys())
        parameters = {name: parsed(name, texts[name], known[name]) for name in names if texts[name]}
        return actions(values, parameters)

    declarations = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in arguments.items()
    ]
    description = LaunchDescription([*declarations, OpaqueFunction(function=resolved)])
    return description


def parsed(name: str, text: str, declaration: Declaration) -> Any:
    """An argument's value as the declared type, or a ValueError."""
    value = declaration.checked(name, setting_value(text, declaration))
    # An empty list has no type in ROS.
    return (list(value) or [declaration.kind()]) if declaration.many else value


def _given_names(context: Any, description: LaunchDescription) -> list[str] | None:
    """Those on the command line or in the include; None if a function made that include.

    The context also holds the arguments of every other launch file, which are not for us.
    """
    root = getattr(getattr(context.locals, "event", None), "launch_description", None)
    for include in _includes(root) if root else ():
        if description in include.describe_sub_entities():
            names = (normalize_to_list_of_substitutions(n) for n, _ in include.launch_arguments)
            return [perform_substitutions(context, name) for name in names]
    return None


def _includes(entity: Any) -> Iterator[Any]:
    if isinstance(entity, IncludeLaunchDescription):
        yield entity
    for part in entity.describe_sub_entities():
        yield from _includes(part)


def _read_file(values: Mapping[str, str], pushed: str, nodes: Iterable[str]) -> dict[str, Any]:
    """What `params_file` sets in any of `nodes`. `pushed` is an including file's namespace."""
    if not (path := values.get("params_file")):
        return {}
    # launch_ros would only warn, and the vehicle would fly on default settings.
    if not Path(path).is_file():
        raise FileNotFoundError(f"params_file {path!r} is not a file")
    names = [str(Path("/", pushed, values["namespace"], name)) for name in nodes]
    found: dict[str, Any] = {}
    for name in names:
        # A node names the faults of a file that it cannot read.
        with contextlib.suppress(ValueError):
            found |= read_parameters(Path(path), name)[1]
    if not found:
        get_logger("cf_tracker_ros").warning(f"{path} sets no parameter of {' or '.join(names)}")
    return found


def _tracker_declarations(tracker: str) -> dict[str, Declaration]:
    from cf_tracker.pipeline import PipelineSettings

    return {**PipelineSettings.declarations(), **tracker_settings(tracker).declarations()}
