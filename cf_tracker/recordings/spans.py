"""Runs of frame numbers, as a message names them."""

from __future__ import annotations

from collections.abc import Iterable

_MOST = 5


def spans_text(spans: Iterable[range]) -> str:
    """Such as `3, 7 to 9`, from ranges in ascending order. Those that touch are joined."""
    joined: list[range] = []
    for span in spans:
        touches = joined and joined[-1].stop == span.start
        joined.append(range(joined.pop().start, span.stop) if touches else span)
    names = [f"{span[0]} to {span[-1]}" if len(span) > 1 else str(span[0]) for span in joined]
    return ", ".join(names[:_MOST] + ["..."] * (len(names) > _MOST))
