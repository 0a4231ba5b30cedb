"""The demo: a camera and an operator that drive a tracker node over DDS."""
