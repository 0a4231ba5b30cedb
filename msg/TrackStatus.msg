# One target. Act on bbox only while state is TRACKING.

uint8 LOST=0      # Unseen and searched for.
uint8 COASTING=1  # Briefly unseen.
uint8 TRACKING=2  # Measured in the newest frame.
uint8 ENDED=3     # Stopped, replaced or given up; it will not come back.

# Never reused.
string id
# From the detection or request that started the track; may be empty.
string class_id
uint8 state
# Why bbox is not a new measurement, for people to read. While TRACKING it is empty, unless the
# picture is one that the camera has sent before.
string reason
# The chance that bbox is on the target, from 0 to 1.
float64 confidence
# The best estimate in every state, in pixels from the image's top-left corner.
vision_msgs/BoundingBox2D bbox
# Of the box's centre, in pixels a second.
float64 velocity_x
float64 velocity_y
# Stamp of the last frame in which the state was TRACKING.
builtin_interfaces/Time last_seen
