# Follow a person whom an operator chooses. Nothing starts until:
#   ros2 service call /cf_tracker/start cf_tracker_ros/srv/StartTracking "{use_detection: true}"
/**:
  ros__parameters:
    auto_start: never
    # Detectors trained on COCO send either the name or its number.
    detection_classes: ["person", "0"]
    detection_min_score: 0.6
