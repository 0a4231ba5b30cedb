"""A stamp is an integer number of nanoseconds, as in a ROS header. Zero means unstamped."""

NANOSECONDS = 1_000_000_000


def stamp_text(stamp: int) -> str:
    return f"{stamp / NANOSECONDS:.3f} s"


def video_stamp(seconds: float) -> int:
    """Of a video's frame at that time. It is a second later, because zero means unstamped."""
    return NANOSECONDS + round(seconds * NANOSECONDS)
