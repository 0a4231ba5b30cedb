"""A stamp is an integer number of nanoseconds, as in a ROS header. Zero means unstamped."""

NANOSECONDS = 1_000_000_000


def stamp_text(stamp: int) -> str:
    return f"{stamp / NANOSECONDS:.3f} s"
