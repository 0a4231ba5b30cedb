import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker import Box, tracker_settings
from cf_tracker.trackers import hybrid
from cf_tracker.tracking.classifier import Classifier
from cf_tracker.tracking.identity import Identity
from cf_tracker.tracking.portrait import Portrait
from cf_tracker.tracking.signature import LENGTH, distance, signature
from test.trackers.stage import GROUND, MODELS, STRANGER, TARGET, frame_with, needs_models

BOX = Box(200, 200, 40, 80)


def views(count, seed):
    values = np.random.default_rng(seed).random((count, LENGTH)) ** 4
    return (values / np.linalg.norm(values, axis=1, keepdims=True)).astype(np.float32)


def portrait(picture, network=None):
    return Portrait(frame_with((picture, BOX)), BOX, network)


def teach(identity, seen, time):
    identity.learn(seen, identity.by_colours(seen), time)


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
    classifier = Classifier(first)
    for view in others:
        classifier.learn_other(view, 0)
    known = np.array([first, *others], float)
    table = np.exp(3 * (known @ known.T - 1)) + 0.1 * np.eye(len(known))
    expected = np.exp(3 * (known @ query - 1)) @ np.linalg.solve(table, np.eye(len(known))[0])
    assert classifier.match(query).contrast == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_view_is_learned_after_a_delay_unless_it_is_withdrawn(withdrawn):
    first, other = portrait(TARGET), portrait(STRANGER)
    identity = Identity(first)
    teach(identity, other, 10.0)
    assert identity.by_colours(other).contrast < 0.3
    if withdrawn:
        identity.withdraw()
    teach(identity, first, 11.0)
    assert (identity.by_colours(other).contrast > 0.7) != withdrawn


def test_the_first_view_outlasts_any_number_of_others():
    first, *later = views(200, 1)
    classifier = Classifier(first)
    for view in later:
        classifier.learn_own(view)
    assert classifier.match(first).unlike == pytest.approx(Classifier(first).match(first).unlike)


def test_a_rival_that_was_the_target_is_no_longer_held_against_it():
    first, other = views(2, 2)
    classifier = Classifier(first)
    alone = classifier.match(other).contrast
    classifier.learn_other(other, owner=7)
    assert classifier.match(other).contrast < alone / 2
    classifier.forget_other(7)
    assert classifier.match(other).contrast == pytest.approx(alone)


@needs_models
def test_a_network_tells_the_target_from_another_form_in_its_colours():
    frame, settings = frame_with((TARGET, BOX)), tracker_settings("hybrid")
    network = hybrid.start(frame, BOX, settings.changed(model_dir=MODELS)).network
    rows = np.random.default_rng(0).permuted(np.tile(np.arange(96), (96, 1)), axis=1)
    shuffled = portrait(np.take_along_axis(TARGET, rows[..., None], axis=1), network)
    own = portrait(TARGET, network)
    identity = Identity(own)
    by_colours = identity.by_colours(own).contrast - identity.by_colours(shuffled).contrast
    by_form = identity.by_form(own).contrast - identity.by_form(shuffled).contrast
    assert by_form > 2 * by_colours
