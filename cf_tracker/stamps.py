"""A stamp is an integer number of nanoseconds, as in a ROS header. Zero means unstamped."""

NANOSECONDS = 1_000_000_000


def stamp_text(stamp: int) -> str:
    return f"{stamp / NANOSECONDS:.3f} s"


def is_gap(seconds: float, usual: float) -> bool:
    """Whether that long between two frames is an interruption, given the usual interval."""
    return seconds > max(0.3, 4 * usual)


def video_stamp(seconds: float) -> int:
    """Of a video's frame at that time. It is a second later, because zero means unstamped."""
    return NANOSECONDS + round(seconds * NANOSECONDS)
