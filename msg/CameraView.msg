# How the camera sits on the vehicle, and how much it sees.

# That of the image.
std_msgs/Header header
# The optical frame in the vehicle's.
geometry_msgs/Pose mount
# The mount comes from TF, rather than from camera_pitch, camera_yaw and camera_roll.
bool from_tf
# Radians from the optical axis to the nearer of the image's top and bottom.
float64 half_field
