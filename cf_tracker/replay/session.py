"""Hands a bag's messages to the pipeline, every one and in the order of recording."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cf_tracker.bridges.messages import stamp_from
from cf_tracker.bridges.relay import Relay
from cf_tracker.evaluation.detector import Detector
from cf_tracker.pipeline import Configuration
from cf_tracker.recordings.bags.definitions import builder
from cf_tracker.recordings.bags.reader import Bag, Record
from cf_tracker.replay.run import PipelineRun, ReplayedFrame
from cf_tracker.stamps import NANOSECONDS

Publish = Callable[[str, int, Any], object]
"""Takes an output's name, the time of recording of the input that caused it, and a message."""

_STANDING = ("camera_info", "mount", "odom", "tf", "tf_static")
"""Inputs that name no frame, and so are also of use from before the start."""


class Replay(PipelineRun):
    """Like the node, it counts and skips a message that it cannot use."""

    def __init__(
        self,
        bag: Bag,
        topics: Mapping[str, str],
        configuration: Configuration,
        publish: Publish = lambda name, time, message: None,
        start: float = 0.0,
        detector: Detector | None = None,
    ) -> None:
        """`topics` are by input. Nothing is tracked until `start` seconds after the first image."""
        late_inputs = bool(topics.keys() - {"image", *_STANDING})
        camera = topics["image"].removesuffix("/compressed")
        super().__init__(configuration, detector, late_inputs, camera)
        self._bag, self._topics, self._start = bag, topics, round(start * NANOSECONDS)
        self._time = 0
        self._skipped: Counter[str] = Counter()
        self._first_cause: dict[str, str] = {}
        self._pose_faults: dict[str, str] = {}
        """The first of each input. The pipeline forgets them after a few seconds."""
        self._relay = Relay(
            self._pipeline, builder(), lambda name, message: publish(name, self._time, message)
        )

    def __iter__(self) -> Iterator[ReplayedFrame]:
        inputs = defaultdict(list)
        for name, topic in self._topics.items():
            inputs[topic].append(name)
        begin = None if self._start else 0
        for record in self._bag.records(inputs):
            self._time = record.time
            for name in inputs[record.source.topic]:
                if name == "image":
                    self.frames += 1
                    begin = record.time + self._start if begin is None else begin
                if name not in _STANDING and (begin is None or record.time < begin):
                    continue
                if name == "image":
                    yield self._on_image(record)
                else:
                    self._on_other(name, record)
        if not self.used:
            cause = self._first_cause.get(self._topics["image"], "the bag ends before the start")
            raise ValueError(f"no image on {self._topics['image']} can be used: {cause}")

    def problems(self) -> list[str]:
        skipped = [
            f"skipped {count} of the messages on {topic}; the first: {self._first_cause[topic]}"
            for topic, count in self._skipped.items()
        ]
        misfits = (self._pose_faults | self._pipeline.problems).items()
        unfit = [f"{self._topics.get(name, name)} does not fit: {cause}" for name, cause in misfits]
        return [*skipped, *super().problems(), *unfit]

    def _on_image(self, record: Record) -> ReplayedFrame:
        number, recorded = self.frames - 1, record.time / NANOSECONDS
        try:
            message = record.message()
            stamp = stamp_from(message.header.stamp)
            if len(message.data):  # an empty one stands for a frame that its video had lost
                self._detect(number, stamp, record.time)
            if not self._relay.on_image(message, recorded):
                raise ValueError("its stamp is older than that of the image before")
        except ValueError as error:
            self._skip(record, f"frame {number}: {error}")
            return ReplayedFrame(number, recorded, None, [], "")
        self._pose_faults = self._pipeline.navigation.problems(stamp) | self._pose_faults
        return self._processed(number, stamp / NANOSECONDS or recorded)

    def _on_other(self, name: str, record: Record) -> None:
        try:
            getattr(self._relay, f"on_{name}")(record.message())
        except ValueError as error:
            self._skip(record, str(error))

    def _skip(self, record: Record, cause: str) -> None:
        self._skipped[record.source.topic] += 1
        self._first_cause.setdefault(record.source.topic, cause)
