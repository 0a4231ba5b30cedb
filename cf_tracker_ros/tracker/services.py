"""The `~/start` and `~/stop` services."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from cf_tracker.bridges.messages import detection_from, stamp_from
from cf_tracker.pipeline import Pipeline
from cf_tracker.pipeline.pipeline import FRAME_PATIENCE
from cf_tracker_ros.srv import StartTracking, StopTracking


class TrackingServices:
    def __init__(self, node: Node, pipeline: Callable[[], Pipeline]) -> None:
        """`pipeline` gives the one to call, or raises a ValueError with the reason."""
        self._pipeline = pipeline
        self._waiting: Future | None = None
        # Their own group: requests take turns, while images still arrive during a wait.
        group = MutuallyExclusiveCallbackGroup()
        node.create_service(StartTracking, "~/start", self._start, callback_group=group)
        node.create_service(StopTracking, "~/stop", self._stop, callback_group=group)

    def wake(self) -> None:
        """Let a waiting request look again. Call after each frame, and regularly without any."""
        waiting, self._waiting = self._waiting, None
        if waiting is not None:
            waiting.set_result(None)

    async def _start(
        self, request: StartTracking.Request, response: StartTracking.Response
    ) -> StartTracking.Response:
        try:
            if request.use_detection:
                response.id = self._pipeline().start_on_detection()
            else:
                target = detection_from(request.target)
                stamp = stamp_from(request.target.header.stamp)
                await self._frame(stamp)
                response.id = self._pipeline().start(target.box, stamp, target.class_id)
        except ValueError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, f"started {response.id}"
        return response

    def _stop(
        self, request: StopTracking.Request, response: StopTracking.Response
    ) -> StopTracking.Response:
        try:
            ids = self._pipeline().stop(request.id)
        except ValueError as error:
            response.message = str(error)
        else:
            response.success = True
            response.message = f"stopped {', '.join(ids)}" if ids else "no track was running"
        return response

    async def _frame(self, stamp: int) -> None:
        deadline = time.monotonic() + FRAME_PATIENCE
        while self._pipeline().is_early(stamp) and time.monotonic() < deadline:
            self._waiting = Future()
            await self._waiting
