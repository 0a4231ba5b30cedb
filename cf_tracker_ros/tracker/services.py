"""The `~/start` and `~/stop` services."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from cf_tracker.bridges.messages import detection_from, stamp_from
from cf_tracker.bridges.relay import Relay
from cf_tracker.pipeline.pipeline import FRAME_PATIENCE
from cf_tracker_ros.srv import StartTracking, StopTracking

MAX_WAITING = 32
"""Starts that may wait for their frames at one time."""

_CANCELLED = "cancelled by a stop"
_MAX_ROUNDS = 100
"""Of refusing queued requests, so that a flood of them cannot hold back a stop's reply."""


class TrackingServices:
    """No call waits for another. A stop cancels every request that was made before it."""

    def __init__(self, node: Node, relay: Callable[[], Relay]) -> None:
        """`relay` gives the one to call, or raises a ValueError with the reason."""
        self._relay = relay
        self._waiting: list[Future] = []
        self._stops = self._stopping = self._refused = 0
        self._guard = node.create_guard_condition(self.wake)
        group = ReentrantCallbackGroup()
        node.create_service(StopTracking, "~/stop", self._stop, callback_group=group)
        node.create_service(StartTracking, "~/start", self._start, callback_group=group)

    def wake(self) -> None:
        """Let waiting requests look again. Call after each frame, and regularly without any."""
        waiting, self._waiting = self._waiting, []
        for each in waiting:
            each.set_result(None)

    def admit(self) -> None:
        """Raises a ValueError while a stop is clearing the queues of requests."""
        if self._stopping:
            self._refused += 1
            raise ValueError(_CANCELLED)

    async def _start(
        self, request: StartTracking.Request, response: StartTracking.Response
    ) -> StartTracking.Response:
        try:
            self.admit()
            if request.use_detection:
                response.id = self._relay().pipeline.start_on_detection()
            else:
                target = detection_from(request.target)
                stamp = stamp_from(request.target.header.stamp)
                await self._frame(stamp)
                response.id = self._relay().pipeline.start(target.box, stamp, target.class_id)
        except ValueError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, f"started {response.id}"
        return response

    async def _stop(
        self, request: StopTracking.Request, response: StopTracking.Response
    ) -> StopTracking.Response:
        try:
            ids = self._relay().pipeline.stop(request.id)
        except ValueError as error:
            response.message = str(error)
            return response
        self._relay().publish_status()
        await self._cancel_requests()
        response.success = True
        response.message = f"stopped {', '.join(ids)}" if ids else "no track was running"
        return response

    async def _cancel_requests(self) -> None:
        """The executor takes one message a round from each queue, so older ones may still come."""
        self._stops += 1
        self._stopping += 1
        quiet = 0
        for _ in range(_MAX_ROUNDS):
            refused = self._refused
            self._guard.trigger()
            await self._woken()
            quiet = quiet + 1 if refused == self._refused else 0
            if quiet == 2:
                break
        self._stopping -= 1

    async def _frame(self, stamp: int) -> None:
        deadline, stops = time.monotonic() + FRAME_PATIENCE, self._stops
        while self._relay().pipeline.is_early(stamp) and time.monotonic() < deadline:
            if len(self._waiting) >= MAX_WAITING:
                raise ValueError(f"{MAX_WAITING} starts are waiting for their frames already")
            await self._woken()
            if self._stops != stops:
                raise ValueError(_CANCELLED)

    async def _woken(self) -> None:
        self._waiting.append(Future())
        await self._waiting[-1]
