# For MAVROS, not for this package's nodes. By default it reads velocities in the world's frame,
# so "forward" would fly east whichever way the vehicle faces. It converts from REP 103 itself.
/**/setpoint_velocity:
  ros__parameters:
    mav_frame: BODY_NED
