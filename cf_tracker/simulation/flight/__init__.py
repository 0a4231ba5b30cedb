"""The closed loop: a vehicle, its camera and odometry, and a person to follow among others."""
