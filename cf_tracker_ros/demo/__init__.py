"""The demo: a camera, an operator and a simulated vehicle that drive the nodes over DDS."""
