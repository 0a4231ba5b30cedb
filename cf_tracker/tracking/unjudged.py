"""Confidence from the response alone, as MOSSE's paper has it.

Comparing a box with the target's remembered appearance takes longer than all of MOSSE.
"""

from __future__ import annotations

from collections.abc import Sequence

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.result import Result
from cf_tracker.tracking.confidence import clarity
from cf_tracker.tracking.supervisor import Supervisor

_EVEN_ODDS, _SLOPE = 1.7, 1.2
"""The log-odds rise with the log of the peak-to-sidelobe ratio, from zero at `_EVEN_ODDS`."""


class PeakSupervisor(Supervisor):
    """Unless it is to recover, follows and learns whatever it finds and only reports its doubts."""

    def step(self, frame: Frame, elapsed: float, detections: Sequence[Box]) -> Result:
        if self._settings.recover:
            return super().step(frame, elapsed, detections)
        assert self._locator is not None
        if frame.shape[1::-1] != self._size:
            self._rescale(frame.shape[1], frame.shape[0])
        sighting = self._locator.follow(frame, self._followed.box)
        box = self._locator.adopt(frame, sighting, 1.0, 1.0)
        self._followed = self._followed.measured(box, elapsed)
        self._belief = _SLOPE * (clarity(sighting.peak, sighting.clutter) - _EVEN_ODDS)
        self._unseen = 0.0 if self._belief > self._threshold else self._unseen + elapsed
        return self._report(self._followed, partly_hidden=False)
