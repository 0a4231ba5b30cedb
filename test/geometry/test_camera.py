"""No `CameraInfo` raises anything but a ValueError, or gives a ray that is not a unit vector."""

import contextlib
import math
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box, Result, State
from cf_tracker.geometry.camera import Camera
from cf_tracker.geometry.ranging import depth_by_size
from test.pipeline.footage import camera_info

MODELS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}


@pytest.mark.parametrize("value", [1e308, -1e308, 1e12])
@pytest.mark.parametrize(
    ("model", "place"), [(model, at) for model, count in MODELS.items() for at in range(count)]
)
def test_a_coefficient_that_no_lens_has_is_refused(model, place, value):
    info = camera_info(distortion_model=model, d=[0.0] * place + [value])
    with pytest.raises(ValueError, match="beyond any real lens"):
        Camera.from_info(info, rectified=False)


@pytest.mark.parametrize("focal", [5e-324, 0.9, 1e308])
def test_a_focal_length_that_no_camera_has_is_refused(focal):
    with pytest.raises(ValueError, match="calibrate the camera"):
        Camera.from_info(camera_info(focal=focal), rectified=False)


@pytest.mark.parametrize(
    ("focal", "model", "lens"),
    [
        (20_000.0, "plumb_bob", [3.0, -900.0, 0.01, 0.02, 2e6]),
        (900.0, "rational_polynomial", [40.0, 900.0, 0.0, 0.0, 3000.0, 40.3, 915.0, 3300.0]),
        (300.0, "equidistant", [-0.1, 0.05, -0.02, 0.003]),
    ],
)
def test_long_and_wide_lenses_with_large_coefficients_are_kept(focal, model, lens):
    camera = Camera.from_info(camera_info(1280, 720, focal, distortion_model=model, d=lens), False)
    assert camera.ray(740, 360)[0] == pytest.approx(100 / focal, rel=0.02)


def usually(plausible):
    return st.one_of(plausible, plausible.map(float), plausible.map(abs), st.floats())


@st.composite
def calibrations(draw):
    model = draw(st.sampled_from(list(MODELS)))
    fx, fy = (draw(usually(st.floats(1, 1e7) | st.floats(1, 500))) for _ in "xy")
    cx, cy = (draw(usually(st.floats(-1e7, 1e7) | st.floats(0, 320))) for _ in "xy")
    whole = st.just(0) | st.integers(0, 2**32 - 1)
    return camera_info(
        k=[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
        distortion_model=model,
        d=draw(st.lists(usually(st.floats(-1, 1)), max_size=MODELS[model])),
        binning_x=draw(st.integers(0, 4)),
        roi=SimpleNamespace(x_offset=draw(whole), y_offset=draw(whole), width=0, height=0),
    )


@settings(max_examples=500)
@given(calibrations(), st.floats(5, 70), st.floats(5, 200))
def test_any_calibration_is_refused_or_gives_a_unit_ray_and_a_finite_range(info, x, y):
    result = Result(Box(x, y, 4, 4), 1.0, State.TRACKING)
    with contextlib.suppress(ValueError):
        camera = Camera.from_info(info, rectified=False)
        assert math.hypot(*camera.ray(x, y)) == pytest.approx(1)
        depth = depth_by_size(camera, result, 0.5, 1.7, (0, -1, 0))
        assert depth is None or 0 < depth < math.inf
