"""Hands a bag's messages to the pipeline, every one and in the order of recording."""

from __future__ import annotations

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from cf_tracker.box import checked_box
from cf_tracker.bridges.relay import Relay
from cf_tracker.numeric.arrays import Frame
from cf_tracker.pipeline import Configuration, Pipeline, Track
from cf_tracker.recordings.bags.definitions import builder
from cf_tracker.recordings.bags.reader import Bag, Record
from cf_tracker.stamps import NANOSECONDS

Publish = Callable[[str, int, Any], object]
"""Takes an output's name, the time of recording of the input that caused it, and a message."""


class ReplayedFrame(NamedTuple):
    number: int
    """Counts every message on the image topic from 0, so that it fits a file of true boxes."""
    seconds: float
    """The image's stamp or, without one, its time of recording."""
    image: Frame | None
    """None if it could not be used; then there are no `tracks`."""
    tracks: list[Track]
    """Those that are running."""
    selected_id: str


class Replay:
    """Iterate over it once. Like the node, it counts and skips a message that it cannot use."""

    def __init__(
        self,
        bag: Bag,
        topics: Mapping[str, str],
        configuration: Configuration,
        publish: Publish = lambda name, time, message: None,
        start: float = 0.0,
    ) -> None:
        """`topics` are by input. Nothing is tracked until `start` seconds after the first image."""
        self.frames = 0
        """The image messages so far, used or not."""
        self.used = 0
        self._bag, self._topics, self._start = bag, topics, round(start * NANOSECONDS)
        self._time = 0
        self._skipped: Counter[str] = Counter()
        self._first_cause: dict[str, str] = {}
        self._complaints: list[str] = []
        if topics.keys() <= {"image", "camera_info"}:
            # Nothing can ask for an earlier frame, and keeping them defeats the processor's cache.
            forgetful = configuration.pipeline.changed(history_megabytes=1)
            configuration = dataclasses.replace(configuration, pipeline=forgetful)
        self._pipeline = Pipeline(
            configuration,
            image_topic=topics["image"].removesuffix("/compressed"),
            warn=self._complain,
        )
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
                if name != "camera_info" and (begin is None or record.time < begin):
                    continue
                if name == "image":
                    yield self._on_image(record)
                else:
                    self._on_other(name, record)
        if not self.used:
            cause = self._first_cause.get(self._topics["image"], "the bag ends before the start")
            raise ValueError(f"no image on {self._topics['image']} can be used: {cause}")

    def problems(self) -> list[str]:
        """What could not be used so far, in a line for each input."""
        skipped = [
            f"skipped {count} of the messages on {topic}; the first: {self._first_cause[topic]}"
            for topic, count in self._skipped.items()
        ]
        misfits = self._pipeline.problems.items()
        unfit = [f"{self._topics[name]} does not fit: {cause}" for name, cause in misfits]
        return [*skipped, *self._complaints, *unfit]

    def _on_image(self, record: Record) -> ReplayedFrame:
        number, recorded = self.frames - 1, record.time / NANOSECONDS
        try:
            if not self._relay.on_image(record.message(), recorded):
                raise ValueError("its stamp is older than that of the image before")
        except ValueError as error:
            self._skip(record, f"frame {number}: {error}")
            return ReplayedFrame(number, recorded, None, [], "")
        self.used += 1
        pipeline = self._pipeline
        newest = pipeline.newest
        assert newest is not None
        if self.used == 1 and (box := pipeline.configuration.pipeline.initial_box):
            # The node flies on with a warning, but here the whole run would be in vain.
            checked_box(box, *newest.size)
        running = [track for track in pipeline.tracks if not track.ended]
        seconds = newest.stamp / NANOSECONDS or recorded
        return ReplayedFrame(number, seconds, newest.image, running, pipeline.selected_id)

    def _on_other(self, name: str, record: Record) -> None:
        try:
            getattr(self._relay, f"on_{name}")(record.message())
        except ValueError as error:
            self._skip(record, str(error))

    def _skip(self, record: Record, cause: str) -> None:
        self._skipped[record.source.topic] += 1
        self._first_cause.setdefault(record.source.topic, cause)

    def _complain(self, text: str) -> None:
        """Keeps the first of each kind, which is what precedes the colon."""
        if not any(each.startswith(text.partition(":")[0]) for each in self._complaints):
            self._complaints.append(text)
