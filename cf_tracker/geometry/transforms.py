"""The tree of frames that `/tf` and `/tf_static` describe."""

from __future__ import annotations

from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.trail import Trail

MAX_FRAMES = 4096
_DEEPEST = 64
"""Links above a frame. It also ends a loop."""


class Transforms:
    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._links: dict[str, Pose | Trail] = {}
        self._lineages: dict[str, list[str]] = {}

    def connect(self, parent: str, child: str) -> None:
        if self._parents.get(child) == parent:
            return
        if child not in self._parents and len(self._parents) >= MAX_FRAMES:
            raise ValueError(f"there are more than {MAX_FRAMES} frames")
        self._parents[child] = parent
        self._links.pop(child, None)
        self._lineages.clear()

    def add(self, child: str, pose: Pose, stamp: int | None) -> None:
        """Of a connected frame in its parent. Without a stamp, it holds for all time."""
        if stamp is None:
            self._links[child] = pose
            return
        trail = self._links.get(child)
        if not isinstance(trail, Trail):
            trail = self._links[child] = Trail()
        trail.add(stamp, pose)

    def lineage(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to the root."""
        if frame not in self._lineages:
            if len(self._lineages) > _DEEPEST:
                self._lineages.clear()
            names = self._lineages[frame] = [frame]
            while names[-1] in self._parents and len(names) < _DEEPEST:
                names.append(self._parents[names[-1]])
        return self._lineages[frame]

    def joins(self, frame: str, other: str) -> bool:
        return frame != other and self.lineage(frame)[-1] == self.lineage(other)[-1]

    def lags(self, frame: str, other: str, stamp: int) -> bool:
        """Whether a moving link that carries `frame`, and not `other`, ends before `stamp`."""
        links = (
            self._links.get(each) for each in self.lineage(frame) if each not in self.lineage(other)
        )
        return any(isinstance(link, Trail) and link.stamps[-1] < stamp for link in links)

    def pose(self, frame: str, other: str, stamp: int) -> Pose | None:
        """Of a frame in another that it `joins`; None if a link is not known at that time."""
        common = next(each for each in self.lineage(frame) if each in self.lineage(other))
        inner, outer = (self._pose_in(each, common, stamp) for each in (frame, other))
        return inner if other == common else inner and outer and outer.inverse() @ inner

    def _pose_in(self, frame: str, ancestor: str, stamp: int) -> Pose | None:
        names, pose = self.lineage(frame), Pose()
        for name in names[: names.index(ancestor)]:
            link = self._links.get(name)
            link = link.at(stamp) if isinstance(link, Trail) else link
            if link is None:
                return None
            pose = link @ pose
        return pose
