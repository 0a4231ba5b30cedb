"""The parameters of `follow_node`."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.geometry.mount import MountSettings
from cf_tracker.settings import setting


@dataclass(frozen=True)
class FollowSettings(MountSettings):
    vehicle: str = setting(
        "multirotor",
        "A multirotor also moves sideways; a ground robot only drives and turns; none moves "
        "only the gimbal.",
        choices=("multirotor", "ground", "none"),
    )
    distance: float = setting(
        5.0,
        "Horizontal distance to keep from the camera. At 0, a multirotor stays above the target "
        "and does not turn.",
        unit="m",
        within=(0.0, 200.0),
    )
    height: float = setting(
        3.0,
        "Height to keep above the target's centre, if max_vertical_speed allows.",
        unit="m",
        within=(0.0, 200.0),
    )
    max_speed: float = setting(1.0, "Horizontal, either way.", unit="m/s", within=(0.0, 20.0))
    max_vertical_speed: float = setting(
        0.0,
        "0 keeps the height that it was enabled at: by odometry, or else by the autopilot.",
        unit="m/s",
        within=(0.0, 5.0),
    )
    max_turn_rate: float = setting(0.8, "About the vertical.", unit="rad/s", within=(0.0, 4.0))
    max_acceleration: float = setting(
        1.0,
        "Of the linear command. A stop for a fault is not limited.",
        unit="m/s²",
        within=(0.01, 20.0),
    )
    max_turn_acceleration: float = setting(2.0, "Of the turn.", unit="rad/s²", within=(0.01, 20.0))
    speed_gain: float = setting(
        0.8, "Speed for each metre of error. More overshoots.", unit="1/s", within=(0.0, 5.0)
    )
    turn_gain: float = setting(
        1.5, "Turn rate for each radian of error. More overshoots.", unit="1/s", within=(0.0, 10.0)
    )
    max_jerk: float = setting(
        12.0, "With odometry: how fast the acceleration changes.", unit="m/s³", within=(0.1, 100.0)
    )
    response_time: float = setting(
        0.6,
        "With odometry: how long the vehicle takes to reach two thirds of a commanded speed.",
        unit="s",
        within=(0.0, 3.0),
    )
    follow_unseen_for: float = setting(
        0.5,
        "With odometry: how long it follows the prediction of a target that it cannot see.",
        unit="s",
        within=(0.0, 10.0),
    )
    station: str = setting(
        "nearest",
        "With odometry, where a multirotor stays: on its own side, at station_angle, or circling.",
        choices=("nearest", "angle", "orbit"),
    )
    station_angle: float = setting(
        0.0,
        "To the target's path: 0 is behind it, 90 on its left and 180 ahead.",
        unit="deg",
        within=(-180.0, 180.0),
    )
    orbit_speed: float = setting(
        1.0,
        "Around the target, anticlockwise from above. It also limits a change of angle.",
        unit="m/s",
        within=(-10.0, 10.0),
    )
    min_distance: float = setting(
        1.0,
        "The least straight-line distance from the camera to the target's centre.",
        unit="m",
        within=(0.0, 200.0),
    )
    min_height: float = setting(
        0.0,
        "With odometry: a multirotor's least height above the target's centre.",
        unit="m",
        within=(-200.0, 200.0),
    )
    max_range: float = setting(
        300.0,
        "With odometry: the greatest horizontal distance from where it was enabled.",
        unit="m",
        within=(1.0, 100000.0),
    )
    gimbal: bool = setting(False, "Point a gimbal at the target.")
    gimbal_gain: float = setting(
        4.0, "The gimbal's rate for each radian of error.", unit="1/s", within=(0.0, 20.0)
    )
    rate: float = setting(20.0, "Commands a second.", unit="Hz", within=(10.0, 100.0))
    stamped: bool = setting(False, "Publish TwistStamped instead of Twist.")
    frame_id: str = setting("base_link", "The frame that a TwistStamped names.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.station != "nearest" and self.vehicle != "multirotor":
            raise ValueError(f"station {self.station} needs a multirotor, not {self.vehicle}")
        if self.vehicle == "none" and not self.gimbal:
            raise ValueError("with vehicle none there is nothing to move; set gimbal to true")
