# A multirotor follows a person whom an operator chooses. Nothing moves until:
#   ros2 service call /cf_tracker/start cf_tracker_ros/srv/StartTracking "{use_detection: true}"
#   ros2 service call /follow_node/enable std_srvs/srv/SetBool "{data: true}"
/**/cf_tracker:
  ros__parameters:
    auto_start: never
    # Detectors trained on COCO send either the name or its number.
    detection_classes: ["person", "0"]
    detection_min_score: 0.6
    # Range without a depth image. Set it to your person's: someone shorter seems farther away.
    target_height: 1.7

/**/follow_node:
  ros__parameters:
    # "ground" for a robot that cannot move sideways.
    vehicle: multirotor
    # Degrees below the horizon. Set it to your mount's.
    camera_pitch: 0.0
    distance: 5.0
    # Enough to catch up with someone who walks.
    max_speed: 2.5
    max_acceleration: 2.0
