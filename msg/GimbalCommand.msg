# Where a stabilised gimbal should point. Use either the angles or the rates.

std_msgs/Header header
# Radians: down from the horizon, and to the left of the vehicle's heading.
# NaN if the gimbal should stay as it is, or if its present angles are not known.
float64 pitch
float64 yaw
# Radians a second, in the same directions.
float64 pitch_rate
float64 yaw_rate
