"""Losing the target, saying so, and getting it back."""

import numpy as np
import pytest

from cf_tracker import Box
from cf_tracker.box import MIN_SIDE
from test.trackers.stage import (
    BAR,
    GROUND,
    MAIN,
    STRANGER,
    TARGET,
    Run,
    frame_with,
    is_on,
    target_at,
    walk,
)

BOX = Box(200, 220, 44, 44)
pytestmark = pytest.mark.parametrize("name", [*MAIN, "hybrid"])


def settled(name, step=(2, 0), **settings):
    run, path = Run(name, BOX, **settings), walk(BOX, step, 15)
    run.follow(path)
    return run, path[-1]


@pytest.mark.parametrize("fps", [10, 30])
def test_a_removed_target_coasts_for_half_a_second_then_is_lost(name, fps):
    run, last = settled(name, fps=fps)
    results = [run.see(GROUND) for _ in range(fps)]
    assert [r.state for r in results] == ["coasting"] * (fps // 2) + ["lost"] * (fps // 2)
    assert max(result.confidence for result in results) < 0.5
    assert results[2].box.centre == pytest.approx(last.moved(6, 0).centre, abs=2)


def test_giving_up_is_final(name):
    run, last = settled(name, give_up_after=0.3)
    assert [run.see(GROUND).given_up for _ in range(12)][7::4] == [False, True]
    assert {result.state for result in run.follow([last] * 10)} == {"lost"}


def test_a_bar_is_not_learned_and_the_target_resumes_beyond_it(name):
    run, last = settled(name, step=(3, 0))
    bar, path = Box(last.x + 50, 100, 134, 300), walk(last, (3, 0), 80)
    results = [run.see(frame_with((TARGET, box), (BAR, bar))) for box in path]
    hidden = [r for r, b in zip(results, path, strict=True) if b.intersection(bar).area == b.area]
    assert len(hidden) >= 30
    assert not any(result.state == "tracking" for result in hidden)
    assert is_on(results[-1], path[-1])


def test_a_half_covered_target_says_so(name):
    run, last = settled(name)
    assert not run.see(target_at(last)).partly_hidden
    result = run.see(frame_with((TARGET, last), (BAR, last.moved(0, 26))))
    assert result.partly_hidden or result.state != "tracking"


def test_a_target_that_shrinks_away_is_lost_with_a_usable_box(name):
    run = Run(name, BOX)
    results = run.follow(BOX.scaled(0.98**i, 0.98**i) for i in range(1, 110))
    results += [run.see(GROUND) for _ in range(25)]
    assert results[-1].state == "lost"
    assert min(min(result.box[2:]) for result in results) >= MIN_SIDE


@pytest.mark.parametrize("edge", [(-22, 220), (618, 220), (300, -22), (300, 458)])
def test_size_holds_half_out_of_view(name, edge):
    outward = np.sign(np.array(edge) - (300, 220))
    start = Box(*(edge - 40 * outward), 44, 44)
    path = walk(start, 2 * outward, 20)
    result = Run(name, start).follow(path + path[-1:] * 30)[-1]
    assert result.box[2:] == pytest.approx((44, 44), rel=0.1)


def test_a_target_that_leaves_on_the_left_is_found_on_the_right(name):
    start = Box(60, 220, 44, 44)
    run = Run(name, start)
    run.follow(walk(start, (-4, 0), 28))
    assert not any(run.see(GROUND).state == "tracking" for _ in range(60))
    path = walk((640, 260, 44, 44), (-4, 0), 40)
    assert is_on(run.follow(path)[-1], path[-1])


def test_a_jerk_of_the_camera_costs_a_few_frames_at_most(name):
    run, last = settled(name, fps=10)
    results = [run.see(np.roll(target_at(last), (70, 130), (0, 1))) for _ in range(4)]
    assert is_on(results[-1], last.moved(130, 70))


def test_a_stranger_is_not_adopted_even_if_detected(name):
    run, last = settled(name)
    for box in walk(last, (1, 0), 60):
        assert run.see(frame_with((STRANGER, box)), [box]).state != "tracking"


def test_a_far_corner_of_a_large_image_is_searched_and_a_detection_is_quicker(name):
    empty, far = np.tile(GROUND, (4, 5, 1)), BOX.moved(4 * 640, 3 * 480)
    first, last = empty.copy(), empty.copy()
    first[:480, :640] = last[-480:, -640:] = target_at(BOX)
    waits = []
    for detections in ([], [(20, 20, 50, 50), far]):
        run = Run(name, BOX, frame=first, fps=10)
        for frame in [first] * 5 + [empty] * 30:
            run.see(frame)
        waits.append(next(i for i in range(150) if is_on(run.see(last, detections), far)))
    assert waits[1] < min(waits[0], 3)


@pytest.mark.parametrize("start", [(204, 224, 38, 42), (196, 228, 56, 30)])
def test_detections_correct_position_size_and_aspect_for_good(name, start):
    run, path = Run(name, start, frame=target_at(BOX)), walk(BOX, (2, 0), 40)
    for index, box in enumerate(path):
        result = run.see(target_at(box), [box] if index < 30 and index % 3 == 0 else [])
    assert is_on(result, path[-1], 0.88)


def test_a_neighbours_detection_does_not_pull_the_box(name):
    run, last = settled(name)
    for box in walk(last, (2, 0), 15):
        beside = box.moved(20, 0)
        result = run.see(frame_with((STRANGER, beside), (TARGET, box)), [beside])
    assert is_on(result, box, 0.8)


def test_confidence_never_steers_the_paper_preset(name):
    frames = [*map(target_at, walk(BOX, (2, 0), 4)), *[GROUND] * 4]
    wary = Run(name, BOX, "paper", lose_below=0.99, regain_above=0.999, give_up_after=0.0)
    plain = Run(name, BOX, "paper")
    for frame in frames:
        result = wary.see(frame, [BOX])
        assert result.box == plain.see(frame).box
    assert result.state == "lost"


def test_an_unseen_target_is_searched_for_where_it_is_expected(name):
    def frames_until_found(**hint):
        run, away = Run(name, Box(40, 40, 24, 24)), Box(560, 420, 24, 24)
        run.follow([Box(40, 40, 24, 24)] * 20)
        for _ in range(30):
            run.see(GROUND)
        results = (run.tracker.update(target_at(away), **hint) for _ in range(60))
        return next((i for i, each in enumerate(results) if is_on(each, away, 0.4)), 60)

    assert frames_until_found(expected=(550, 425, 24, 24)) < frames_until_found()
    with pytest.raises(ValueError, match="expected must be four finite numbers"):
        Run(name, Box(40, 40, 24, 24)).tracker.update(GROUND, expected=(1, 2, 3))
