"""Which of a bag's topics feed each of the node's inputs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from cf_tracker.bridges.topics import camera_info_topic, sibling
from cf_tracker.recordings.bags import definitions as types
from cf_tracker.recordings.bags.reader import Topic

NONE = "none"
"""Given as a topic, leaves that input unconnected."""

_KINDS = {
    "image": (types.IMAGE, types.COMPRESSED_IMAGE),
    "camera_info": (types.CAMERA_INFO,),
    "depth": (types.IMAGE,),
    "detections": (types.DETECTIONS,),
    "select": (types.DETECTION,),
    "click": (types.POINT,),
    "mount": (types.QUATERNION,),
    "odom": (types.ODOMETRY,),
    "tf": (types.TRANSFORMS,),
    "tf_static": (types.TRANSFORMS,),
}
INPUTS = tuple(_KINDS)
_POSES = "odom", "tf", "tf_static"

_NOT_A_CAMERA = re.compile(r"(?i)depth|/debug_image(/compressed)?$")
# Depth is only of use when aligned with the image, which its type does not tell.
_ALIGNED_DEPTH = re.compile(r"/depth$|aligned_depth|depth_registered")


def choose_topics(
    topics: Mapping[str, Topic], given: Mapping[str, str | None], transport: str = "raw"
) -> dict[str, str]:
    """The topic of each input that has one. A doubt is a ValueError that lists the choices.

    `transport` decides between a camera's raw and compressed topics when both were recorded.
    """
    chosen: dict[str, str] = {}
    for name in INPUTS:
        fitting = [topic for topic in sorted(topics) if topics[topic].kind in _KINDS[name]]
        option = f"--{name.replace('_', '-')}"
        if wish := given.get(name):
            if wish == NONE and name != "image":
                continue
            found = _named(wish, fitting, transport)
            if not found:
                wanted = " or ".join(kind.rpartition("/")[2] for kind in _KINDS[name])
                choices = _listed(fitting or sorted(topics), topics)
                raise ValueError(f"{option} {wish}: no {wanted} on it; the bag has {choices}")
        else:
            found = _likely(name, fitting, topics, chosen.get("image", ""), transport)
        if len(found) > 1 and name in _POSES and not given.get(name):
            continue  # boxes need none of them
        if len(found) > 1:
            none = "" if name == "image" else f", or {NONE}"
            raise ValueError(f"choose {option} from {_listed(found, topics)}{none}")
        if found:
            chosen[name] = found[0]
        elif name == "image":
            raise ValueError(f"the bag has no images, only {_listed(sorted(topics), topics)}")
    return chosen


def _named(wish: str, fitting: Sequence[str], transport: str) -> list[str]:
    base = wish.strip("/")
    names = [base, f"{base}/compressed"][:: -1 if transport == "compressed" else 1]
    return [topic for name in names for topic in fitting if topic.strip("/") == name][:1]


def _likely(
    name: str, fitting: Sequence[str], topics: Mapping[str, Topic], image: str, transport: str
) -> list[str]:
    camera = image.removesuffix("/compressed")
    if name == "image":
        cameras = [topic for topic in fitting if not _NOT_A_CAMERA.search(topic)] or fitting
        bases = dict.fromkeys(topic.removesuffix("/compressed") for topic in cameras)
        return [topic for base in bases for topic in _named(base, cameras, transport)]
    if name == "camera_info":
        return [topic for topic in fitting if topic == camera_info_topic(camera)]
    if name == "depth":
        return [topic for topic in fitting if _ALIGNED_DEPTH.search(topic) and topic != image]
    if name == "detections":
        return [topic for topic in fitting if not _is_our_output(topic, topics)]
    if name in _POSES and f"/{name}" in fitting:
        return [f"/{name}"]
    ends = ("/click", "_mouse_left") if name == "click" else (f"/{name}",)
    return [topic for topic in fitting if topic.endswith(ends)]


def _is_our_output(topic: str, topics: Mapping[str, Topic]) -> bool:
    """The tracks that the node published in flight have the type of detections."""
    status = topics.get(sibling(topic, "status"))
    beside_status = status is not None and status.kind == types.TRACK_STATUSES
    return topic.endswith("/cf_tracker/tracks") or (topic.endswith("/tracks") and beside_status)


def _listed(names: Sequence[str], topics: Mapping[str, Topic]) -> str:
    return ", ".join(
        f"{name} ({topics[name].messages} {topics[name].kind.rpartition('/')[2]})" for name in names
    )
