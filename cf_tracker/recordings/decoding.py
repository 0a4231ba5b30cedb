"""Decodes a video's stream past any damage, and keeps count of the frames that it cost."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import av
import av.logging
from av.container import InputContainer
from av.format import Flags

if TYPE_CHECKING:
    _Packet = av.Packet[av.VideoStream]

_BAD_JPEG_BLOCK = "error y="
"""The Motion JPEG decoder logs that, but does not mark the frame."""
_SHORTFALL = 1.0
"""Seconds by which an undamaged stream may fall short of its stated length."""
_LONGEST_LOSS = 60.0
"""Seconds that one stretch of damage may cost in a file that states no length."""
_LIVE = Flags.ts_discont.value | Flags.no_timestamps.value
"""The formats for live streams: MPEG's transport and program streams, and raw ones."""
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if hasattr(InputContainer, "metadata_errors") else {}
)
"""The PyAV releases for Python 3.10 otherwise refuse a file whose title is not UTF-8."""


@dataclass
class Damage:
    """What has been found so far. Frames count from 0."""

    lost: list[range] = field(default_factory=list)
    spoilt: list[int] = field(default_factory=list)
    """Frames that were decoded although some of their data is bad."""
    unread: bool = False
    """Some data could not be read, whether or not that cost a frame."""
    miscounted: bool = False
    """The count of frames, lost or not, exceeds the file's length, so its times are damaged."""


@contextmanager
def _logged_errors() -> Iterator[list[tuple[int, str, str]]]:
    """FFmpeg's log, as level, source and text. Some of its parts tell of damage only there."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as log:
            yield log
    finally:
        av.logging.set_level(level)


class Decoding:
    """One pass through the main video stream of a file. Close it afterwards."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FileNotFoundError(f"there is no video file {path}")
        try:
            with _logged_errors() as log:
                # FFmpeg would take a relative name with a colon in it for a URL.
                self._container: InputContainer = av.open(str(path.resolve()), "r", **_ANY_TAGS)
        except av.FFmpegError as error:
            raise ValueError(
                f"{path} is not a video that can be read, or it is damaged: {error.strerror}"
            ) from None
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            self.close()
            raise ValueError(f"{path} has no video stream that can be decoded")
        self.stream = stream
        # The mean rate also counts an AVI's empty slots, and the guessed one counts fields.
        self.fps = float(min(filter(None, (stream.average_rate, stream.guessed_rate)), default=0))
        self.damage = Damage()
        # Opening reads ahead, so the place of what it complained of is unknown.
        self._doubt_until = math.inf if self._blames_container(log) else -math.inf
        """Up to the first key frame after this time, a gap in time stands for lost frames."""
        self._is_live = bool(self._container.format.flags & _LIVE)
        # If the start is damaged, the first frame that was found is not the file's first.
        self._origin = 0 if self._in_doubt and not self._is_live else stream.start_time or 0

    def close(self) -> None:
        self._container.close()

    @property
    def duration(self) -> float:
        """Seconds of video, apart from the sound, that the file states; zero if it does not."""
        stream, container = self.stream, self._container
        if container.format.name == "avi":
            return float(stream.frames * (stream.time_base or 0))
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
            return 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3]) + self._seconds(0)
        alone = len(container.streams) == 1 and container.duration
        return alone / av.time_base + self._seconds(0) if alone else 0.0

    def frames(self) -> Iterator[tuple[int, float, av.VideoFrame]]:
        """Each frame's number and its time in seconds, which always increases.

        A healthy file may have gaps in time, and packets that give no frame. So frames count as
        lost only where there is both a gap and a sign of damage.
        """
        number, time, shown_for = -1, -1 / self.fps, 1 / self.fps
        for frame, is_spoilt in self._decoded():
            # A raw stream carries no times.
            stated = -math.inf if frame.pts is None else self._seconds(frame.pts)
            if self._in_doubt and stated > (self.duration or time + _LONGEST_LOSS) + _SHORTFALL:
                # The damage has reached the time itself.
                stated = -math.inf
            if self._in_doubt and stated > time:
                number += self._lose(number + 1, stated - time - shown_for)
                if frame.key_frame and stated > self._doubt_until:
                    self._doubt_until = -math.inf
            number, time = number + 1, stated if stated > time else time + 1 / self.fps
            shown_for = max(float(frame.duration * (self.stream.time_base or 0)), 1 / self.fps)
            if is_spoilt:
                self.damage.spoilt.append(number)
            yield number, time, frame
        missing = self.duration - time - shown_for
        self.damage.miscounted = bool(self.duration) and missing < -_SHORTFALL
        if self._in_doubt or (self.stream.frames and missing > _SHORTFALL):
            self._lose(number + 1, missing)

    @property
    def _in_doubt(self) -> bool:
        return self._doubt_until > -math.inf

    def _lose(self, first: int, seconds: float) -> int:
        count = max(round(seconds * self.fps), 0)
        if count:
            self.damage.lost.append(range(first, first + count))
        return count

    def _decoded(self) -> Iterator[tuple[av.VideoFrame, bool]]:
        """Each frame, and whether some of its data is bad."""
        # A recording of a live stream may start with frames that depend on earlier ones.
        begun, bad = not self._is_live, set()
        for packet in self._packets():
            begun = begun or packet is None or packet.is_keyframe
            try:
                with _logged_errors() as log:
                    frames = self.stream.codec_context.decode(packet)
            except av.FFmpegError:
                frames = []
                if begun:
                    self._doubt(packet)
            bad_block = any(text.startswith(_BAD_JPEG_BLOCK) for _, _, text in log)
            if packet is not None and (packet.is_corrupt or bad_block):
                bad.add(packet.pts)
            for frame in frames:
                if is_spoilt := frame.is_corrupt or frame.pts in bad:
                    bad.discard(frame.pts)
                    self._doubt(packet)
                yield frame, is_spoilt

    def _packets(self) -> Iterator[_Packet | None]:
        """The stream's packets, and then None, which drains the decoder."""
        packets = (packet for packet in self._container.demux(self.stream) if packet.size)
        while True:
            try:
                with _logged_errors() as log:
                    packet = next(packets, None)
                skipped = self._blames_container(log)
            except av.FFmpegError:
                packet, skipped = None, True
            if skipped or (packet is not None and packet.is_corrupt):
                self._doubt(packet)
            yield packet
            if packet is None:
                return

    def _blames_container(self, log: list[tuple[int, str, str]]) -> bool:
        return any(source == self._container.format.name for _, source, _ in log)

    def _doubt(self, packet: _Packet | None) -> None:
        self.damage.unread = True
        time = math.inf if packet is None or packet.pts is None else self._seconds(packet.pts)
        self._doubt_until = max(self._doubt_until, time)

    def _seconds(self, ticks: int) -> float:
        return float((ticks - self._origin) * (self.stream.time_base or 0))
