"""Stamped frames, detections and requests in, tracks out. Needs no ROS."""

from cf_tracker.pipeline.configuration import Configuration, PipelineSettings
from cf_tracker.pipeline.detections import Detection
from cf_tracker.pipeline.pipeline import Pipeline
from cf_tracker.pipeline.target import Track

__all__ = ["Configuration", "Detection", "Pipeline", "PipelineSettings", "Track"]
