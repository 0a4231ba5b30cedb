"""Decision records as JSON Lines, with an object for each frame and target."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cf_tracker.decision import Decision
from cf_tracker.recordings.output import new_file
from cf_tracker.recordings.track_file import WriteRow
from cf_tracker.result import Result


@contextmanager
def decision_file(path: Path, overwrite: bool = False) -> Iterator[WriteRow]:
    """Gives `write_row(frame, stamp, id, result)`. The file appears when the block ends well."""
    with new_file(path, overwrite) as scratch, scratch.open("w", encoding="utf-8") as file:

        def write_row(frame: int, stamp: float, track_id: int | str, result: Result) -> None:
            record = {
                "frame": frame,
                "stamp": round(stamp, 6),
                "id": str(track_id),
                "box": _rounded(result.box),
                "confidence": round(result.confidence, 4),
                "state": result.state.value,
                "reason": result.reason,
                "decision": result.decision and _plain(result.decision),
            }
            print(json.dumps(record), file=file)

        yield write_row


def _plain(decision: Decision) -> dict[str, Any]:
    return {
        "phase": decision.phase.value,
        "belief": round(decision.belief, 3),
        "lead": round(decision.lead, 3),
        "rivals": [
            {
                "number": rival.number,
                "box": _rounded(rival.box),
                "lead": round(rival.lead, 3),
                "unseen": round(rival.unseen, 3),
            }
            for rival in decision.rivals
        ],
        "ratings": [
            {
                "model": rating.model,
                "box": _rounded(rating.box),
                "age": round(rating.age, 3),
                "log_odds": round(rating.log_odds, 3),
                "evidence": {name: round(value, 3) for name, value in rating.evidence.items()},
            }
            for rating in decision.ratings
        ],
    }


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(value, 3) for value in values]
