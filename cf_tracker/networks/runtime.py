"""Runs ONNX graphs. The libraries for that are optional, so they are imported on first use."""

from __future__ import annotations

import importlib
import os
from types import ModuleType
from typing import Any


def optional_module(name: str, extra: str) -> ModuleType:
    """A library of one of the package's extras, or an ImportError that says how to get it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(
            f"this tracker needs {name} ({error}): pip install '.[{extra}]' in the package's "
            "folder, or see docs/install.md on a robot"
        ) from None


def session(graph: bytes, extra: str) -> Any:
    """An ONNX Runtime session that works in its caller's thread and starts no others."""
    # Read on import. Otherwise it starts an uploader, and writes a device id into the user's cache.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    runtime = optional_module("onnxruntime", extra)
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
