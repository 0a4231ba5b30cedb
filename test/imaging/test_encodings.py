import array
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.imaging.encodings import ENCODINGS, decode

# Which of blue, green, red and alpha each byte of a pixel holds.
ORDERS = {
    "bgr8": [0, 1, 2],
    "8UC3": [0, 1, 2],
    "rgb8": [2, 1, 0],
    "bgra8": [0, 1, 2, 3],
    "rgba8": [2, 1, 0, 3],
    "mono8": [0],
    "8UC1": [0],
}


def message(encoding="bgr8", width=4, height=3, step=12, data=bytes(36)):
    return SimpleNamespace(encoding=encoding, width=width, height=height, step=step, data=data)


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(width=st.integers(1, 20), height=st.integers(1, 20), padding=st.integers(0, 9))
def test_pixels_survive_any_row_step(encoding, width, height, padding):
    bgra = np.random.default_rng(0).integers(0, 256, (height, width, 4), dtype=np.uint8)
    rows = np.pad(bgra[..., ORDERS[encoding]].reshape(height, -1), ((0, 0), (0, padding)))

    frame = decode(message(encoding, width, height, rows.shape[1], rows.tobytes()))

    expected = bgra[..., 0] if len(ORDERS[encoding]) == 1 else bgra[..., :3]
    np.testing.assert_array_equal(frame, expected, strict=True)


@pytest.mark.parametrize("data", [array.array("B", bytes(36)), np.zeros(36, np.uint8)])
def test_a_plain_image_is_not_copied(data):
    assert np.shares_memory(decode(message(data=data)), np.frombuffer(data, np.uint8))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"encoding": "h264"}, "'h264' is not one of bgr8"),
        ({"data": bytes(24)}, "has 24 bytes, but height x step is 36"),
        ({"data": bytes(48)}, "has 48 bytes"),
        ({"step": 4}, "step of 4 bytes, but a row needs 12"),
        ({"width": 0}, "0x3 bgr8 image must have sides from 1 to 8192"),
        ({"height": 2**32 - 1}, "must have sides from 1 to 8192"),
    ],
)
def test_a_bad_image_is_refused_with_the_cause(fields, cause):
    with pytest.raises(ValueError, match=cause):
        decode(message(**fields))


@given(st.sampled_from(ENCODINGS), *[st.integers(0, 4)] * 2, st.integers(0, 16), st.integers(0, 32))
def test_any_fields_give_a_frame_of_the_stated_size_or_a_refusal(
    encoding, width, height, step, size
):
    image = message(encoding, width, height, step, bytes(size))
    if size == height * step > 0 and 0 < width * len(ORDERS[encoding]) <= step:
        assert decode(image).shape[:2] == (height, width)
    else:
        with pytest.raises(ValueError, match=f"{width}x{height}"):
            decode(image)
