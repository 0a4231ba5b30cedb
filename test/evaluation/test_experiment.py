import cv2
import numpy as np
import pytest

from cf_tracker.evaluation import runner
from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.entrant import Entrant
from cf_tracker.evaluation.experiment import evaluate
from cf_tracker.result import Result, State
from test.evaluation.clips import write_clip

DSST = [Entrant("dsst", starts=1)]


@pytest.fixture
def clips(tmp_path):
    for name in ("a", "b"):
        write_clip(tmp_path / "clips" / name, frames=6, fps=5)
    return find_clips(tmp_path / "clips")


def test_every_start_gets_the_same_stamped_frames_a_chunk_at_a_time(clips, monkeypatch):
    calls = []

    class Recorder:
        def init(self, frame, box, stamp):
            self.box = box
            return self.update(frame, stamp)

        def update(self, frame, stamp):
            calls.append((self.box, stamp, int(frame.sum()), cv2.getNumThreads()))
            return Result(self.box, 0.5, State.COASTING if stamp else State.TRACKING)

    monkeypatch.setattr(Entrant, "create", lambda entrant, detector: Recorder())
    monkeypatch.setattr(runner, "CHUNK_BYTES", 4 * 320 * 240 * 3)
    run = runner.run_clip(clips[0], [Entrant("recorder")])
    boxes, stamps, sums, threads = zip(*calls, strict=True)
    order = [0, 1, 2, 3] * 3 + [4, 5] * 3
    decoded = [int(frame.sum()) for frame in clips[0].frames()]
    assert stamps == pytest.approx(np.array(order) / 5)
    assert list(sums) == [decoded[index] for index in order]
    assert set(threads) == {1}
    offsets = [[0, 0, 0, 0], [0.3, 0.3, 0, 0], [-0.3, 0, 0.5, 0.5]]
    np.testing.assert_allclose(np.array(boxes[:12:4]) - run.truth[0], offsets, atol=1e-9)
    assert run.traces["recorder"][2].reported.tolist() == [True] + [False] * 5


def test_jobs_give_the_same_boxes(clips):
    alone, spread = (evaluate(clips, DSST, jobs=jobs).runs for jobs in (1, 2))
    assert [run.clip for run in spread] == clips
    for first, second in zip(alone, spread, strict=True):
        np.testing.assert_allclose(first.traces["dsst"][0].boxes, second.traces["dsst"][0].boxes)


def test_an_interrupted_run_resumes(clips, tmp_path):
    def interrupt(clip):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(clips, DSST, resume=tmp_path / "kept", on_clip=interrupt)
    second, third = (evaluate(clips, DSST, resume=tmp_path / "kept") for _ in range(2))
    assert (second.resumed, third.resumed) == (1, 2)
    np.testing.assert_equal(*(vars(each.runs[1].traces["dsst"][0]) for each in (second, third)))


@pytest.mark.parametrize("change", ["settings", "code", "boxes", "damage"])
def test_stale_results_are_not_reused(clips, tmp_path, monkeypatch, change):
    entrants, kept = DSST, tmp_path / "kept"
    monkeypatch.setattr("cf_tracker.__file__", str(tmp_path / "code/__init__.py"))
    (tmp_path / "code").mkdir()
    evaluate(clips[:1], entrants, resume=kept)
    assert evaluate(clips[:1], entrants, resume=kept).resumed == 1
    if change == "settings":
        entrants = [Entrant("dsst", "paper", starts=1)]
    elif change == "code":
        (tmp_path / "code/solver.py").write_text("RATE = 2")
    elif change == "boxes":
        clips[0].box_file.write_text("50,50,30,30\n" * 6)
    else:
        next(kept.iterdir()).write_bytes(b"PK\3\4")
    outcome = evaluate(clips[:1], entrants, resume=kept)
    assert (outcome.resumed, len(outcome.runs)) == (0, 1)
