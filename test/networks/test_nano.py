"""NanoTrack on crops of several sizes, and when `hybrid` runs it."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.locators.hybrid import CELLS
from cf_tracker.networks.nano import FULL_CELLS, NanoTrack, nano_track
from test.trackers.stage import GROUND, MODELS, Run, is_on, needs_models, target_at, walk

BOX = Box(300, 220, 48, 40)
SIZES = CELLS, FULL_CELLS
pytestmark = needs_models


@settings(max_examples=20)
@given(st.sampled_from(SIZES), st.floats(-15, 15), st.floats(-15, 15))
def test_every_crop_draws_the_box_where_the_target_is(cells, dx, dy):
    network, moved = nano_track(str(MODELS), cells), BOX.moved(dx, dy)
    scan = network.scan(target_at(moved), network.template(target_at(BOX), BOX), BOX)
    drawn = scan.box(int(scan.log_odds.argmax()))
    assert math.dist(drawn.centre, moved.centre) < 3
    assert drawn.overlap(moved) > 0.8


def test_the_network_runs_on_few_frames_until_the_target_goes(monkeypatch):
    run, scans, scan = Run("hybrid", BOX), [], NanoTrack.scan
    monkeypatch.setattr(NanoTrack, "scan", lambda *given: scans.append(1) or scan(*given))
    path = walk(BOX, (2, 1), 30)
    assert is_on(run.follow(path)[-1], path[-1], 0.85)
    assert len(scans) == 7
    assert run.see(GROUND).state == "coasting"
    assert len(scans) > 7


def test_hybrid_follows_a_change_of_aspect():
    path = [BOX.scaled(1.01**i, 0.995**i) for i in range(1, 61)]
    box = Run("hybrid", BOX, fps=10).follow(path)[-1].box
    assert box[2:] == pytest.approx(path[-1][2:], rel=0.15)
