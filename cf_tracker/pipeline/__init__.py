"""Stamped frames, detections and requests in, tracks out. Needs no ROS.

`Pipeline` takes arrays and boxes. `Relay` wraps it to take and give ROS messages of any library.
"""

from cf_tracker.pipeline.configuration import Configuration, PipelineSettings
from cf_tracker.pipeline.detections import Detection
from cf_tracker.pipeline.messages import OUTPUT_TYPES, MessageBuilder
from cf_tracker.pipeline.pipeline import Pipeline
from cf_tracker.pipeline.relay import Relay
from cf_tracker.pipeline.target import Track

__all__ = [
    "OUTPUT_TYPES",
    "Configuration",
    "Detection",
    "MessageBuilder",
    "Pipeline",
    "PipelineSettings",
    "Relay",
    "Track",
]
