import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.tracking.identity import Identity
from cf_tracker.tracking.signature import LENGTH, distance, signature
from test.trackers.stage import GROUND, STRANGER, TARGET, frame_with

BOX = Box(200, 200, 40, 80)


def views(count, seed):
    values = np.random.default_rng(seed).random((count, LENGTH)) ** 4
    return (values / np.linalg.norm(values, axis=1, keepdims=True)).astype(np.float32)


def teach(identity, view, time):
    identity.learn(view, identity.match(view), time)
    identity.train()


@given(st.floats(-100, 700), st.floats(-100, 500), st.floats(4, 900), st.floats(4, 900))
def test_a_signature_is_a_unit_vector_wherever_its_box_is(x, y, w, h):
    assert np.linalg.norm(signature(GROUND, Box(x, y, w, h))) == pytest.approx(1, abs=1e-3)


def test_a_signature_tells_things_apart_and_not_their_pose_or_place():
    own = signature(frame_with((TARGET, BOX)), BOX)
    elsewhere = BOX.moved(200, 100).scaled(1.5, 1.5)
    mirrored = signature(frame_with((TARGET[:, ::-1].copy(), elsewhere)), elsewhere)
    stranger = signature(frame_with((STRANGER, BOX)), BOX)
    assert distance(own, mirrored) < 0.01 < 0.3 < distance(own, stranger)


@given(st.integers(0, 99), st.integers(1, 30))
def test_the_classifier_is_kernel_ridge_regression(seed, count):
    first, query, *others = views(count + 2, seed)
    identity = Identity(first)
    for view in others:
        identity.learn_other(view)
    identity.train()
    known = np.array([first, *others], float)
    table = np.exp(3 * (known @ known.T - 1)) + 0.1 * np.eye(len(known))
    expected = np.exp(3 * (known @ query - 1)) @ np.linalg.solve(table, np.eye(len(known))[0])
    assert identity.match(query).contrast == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_view_is_learned_after_a_delay_unless_it_is_withdrawn(withdrawn):
    first, other = views(2, 0)
    identity = Identity(first)
    teach(identity, other, 10.0)
    assert identity.match(other).contrast < 0.3
    if withdrawn:
        identity.withdraw()
    teach(identity, first, 11.0)
    assert (identity.match(other).contrast > 0.7) != withdrawn


def test_the_first_view_outlasts_any_number_of_others():
    first, *later = views(200, 1)
    identity = Identity(first)
    for time, view in enumerate(later):
        teach(identity, view, float(time))
    assert identity.match(first).unlike == pytest.approx(Identity(first).match(first).unlike)


def test_a_rival_that_was_the_target_is_no_longer_held_against_it():
    first, other = views(2, 2)
    identity = Identity(first)
    alone = identity.match(other).contrast
    identity.learn_other(other, owner=7)
    identity.train()
    assert identity.match(other).contrast < alone / 2
    identity.forget_other(7)
    assert identity.match(other).contrast == pytest.approx(alone)
