import array
import pickle
import struct
import subprocess
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.imaging.encodings import ENCODINGS, decode, decode_depth

# Which of blue, green, red and alpha each sample of a pixel holds.
ORDERS = {"bgr": [0, 1, 2], "rgb": [2, 1, 0], "bgra": [0, 1, 2, 3], "rgba": [2, 1, 0, 3]}
ORDERS |= {"mono": [0]}
ALIASES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "uyvy": "yuv422"}
ALIASES |= {"16UC1": "mono16", "16UC3": "bgr16", "16UC4": "bgra16", "yuyv": "yuv422_yuy2"}
ALIASES |= {"16SC1": "mono16", "32FC1": "mono16"}

# Four flat patches, so that sharing colour between pixels loses nothing inside them.
PATCHES = np.array([[[0, 0, 255], [30, 200, 60]], [[255, 40, 10], [128, 128, 128]]], np.uint8)
PICTURE = PATCHES.repeat(16, axis=0).repeat(24, axis=1)


def message(encoding="bgr8", width=4, height=3, step=12, data=bytes(36), is_bigendian=0):
    return SimpleNamespace(**locals())


def packed(encoding, samples, height=None, padding=0, big=False):
    ordered = samples.astype(samples.dtype.newbyteorder(">" if big else "<"), order="C")
    rows = np.pad(ordered.view(np.uint8).reshape(len(samples), -1), ((0, 0), (0, padding)))
    size = samples.shape[1], height or len(samples)
    return message(encoding, *size, rows.shape[1], rows.tobytes(), int(big))


def encoded(encoding, bgr, **options):
    """As a camera would send `bgr`, by the definitions in sensor_msgs and BT.601."""
    name = ALIASES.get(encoding, encoding)
    blue, green, red = np.moveaxis(bgr.astype(float), 2, 0)
    y = 16 + 0.257 * red + 0.504 * green + 0.098 * blue
    u = 128 - 0.148 * red - 0.291 * green + 0.439 * blue
    v = 128 + 0.439 * red - 0.368 * green - 0.071 * blue
    if name.startswith("yuv"):
        chroma = np.where(np.arange(bgr.shape[1]) % 2, v, u)
        samples = np.dstack([chroma, y] if name == "yuv422" else [y, chroma]).round()
    elif name.startswith("nv"):
        chroma = np.dstack([u, v] if name == "nv12" else [v, u])[::2, ::2]
        samples = np.vstack([y, chroma.reshape(-1, bgr.shape[1])]).round()
    elif name.startswith("bayer"):
        samples = np.empty(bgr.shape[:2])
        for place, colour in enumerate(name[6:10]):
            sites = np.s_[place // 2 :: 2, place % 2 :: 2]
            samples[sites] = bgr[..., "bgr".index(colour)][sites]
    else:
        samples = np.dstack([bgr, np.zeros(bgr.shape[:2])])[..., ORDERS[name.rstrip("168")]]
    if name.endswith("16"):
        # Twelve bits of the sixteen, as sensors give.
        samples = (samples * 16).astype({"16SC1": "i2", "32FC1": "f4"}.get(encoding, "u2"))
    else:
        samples = samples.astype(np.uint8)
    return packed(encoding, samples, len(bgr), **options)


def compressed(extension, picture=PICTURE, label=""):
    return SimpleNamespace(format=label, data=cv2.imencode(extension, picture)[1].tobytes())


def assert_shows_patches(frame):
    assert frame.shape[:2] == PICTURE.shape[:2]
    frame = frame if frame.dtype == np.uint8 else frame / 16
    expected = PATCHES if frame.ndim == 3 else PATCHES[..., 0]
    np.testing.assert_allclose(frame[8::16, 12::24].astype(int), expected, atol=4)


@pytest.mark.parametrize("encoding", ENCODINGS)
@settings(max_examples=8)
@given(padding=st.integers(0, 9), big=st.booleans())
def test_colours_survive_any_encoding_row_step_and_byte_order(encoding, padding, big):
    frame = decode(encoded(encoding, PICTURE, padding=padding, big=big))
    assert_shows_patches(frame)
    assert (frame.itemsize > 1) == ALIASES.get(encoding, encoding).endswith("16")
    assert (frame.ndim == 2) == ALIASES.get(encoding, encoding).startswith("mono")
    np.testing.assert_array_equal(frame, decode(encoded(encoding, PICTURE)))


def test_both_yuv_orders_and_their_aliases_give_the_same_frame():
    names = ("yuv422", "uyvy", "yuv422_yuy2", "yuyv")
    assert len({decode(encoded(name, PICTURE)).tobytes() for name in names}) == 1


def test_a_planar_image_may_count_its_chroma_in_the_step():
    image = encoded("nv12", PICTURE)
    image.step = image.width * 3 // 2
    assert_shows_patches(decode(image))


@pytest.mark.parametrize("data", [array.array("B", bytes(36)), np.zeros(36, np.uint8)])
def test_a_plain_image_is_not_copied(data):
    assert np.shares_memory(decode(message(data=data)), np.frombuffer(data, np.uint8))


@pytest.mark.parametrize(
    "label", ["", "jpeg", "rgb8", "yuv422_yuy2; jpeg compressed mono8", "rgb8; png compressed bgr8"]
)
@pytest.mark.parametrize("extension", [".jpg", ".png"])
@pytest.mark.parametrize("picture", [PICTURE, PICTURE[..., 0].copy()], ids=["colour", "grey"])
def test_a_compressed_image_is_read_from_its_bytes(label, extension, picture):
    image = compressed(extension, picture, label)
    image.data += bytes(100)
    assert_shows_patches(decode(image))


@pytest.mark.parametrize("label", ["rgb8; jpeg compressed rgb8", "bgra8; jpeg compressed rgb8"])
def test_colours_that_were_packed_as_rgb_are_read_as_image_transport_does(label):
    assert_shows_patches(decode(compressed(".jpg", PICTURE[..., ::-1].copy(), label)))


def test_compressed_mosaics_are_developed_and_deep_pixels_kept():
    mosaic = np.frombuffer(encoded("bayer_gbrg8", PICTURE).data, np.uint8).reshape(32, 48)
    frame = decode(compressed(".png", mosaic, "bayer_gbrg8; png compressed "))
    assert frame.ndim == 3
    assert_shows_patches(frame)
    counts = PICTURE[..., 0].astype(np.uint16) + 7800
    np.testing.assert_array_equal(decode(compressed(".png", counts)), counts)


@pytest.mark.parametrize("extension", [".jpg", ".png"])
@given(share=st.floats(0, 0.999))
def test_a_truncated_file_is_refused(extension, share):
    image = compressed(extension)
    image.data = image.data[: int(share * len(image.data))]
    with pytest.raises(ValueError, match=r"truncated|neither JPEG nor PNG"):
        decode(image)


@given(st.sampled_from([".jpg", ".png"]), st.integers(0, 700), st.integers(0, 255))
def test_a_damaged_file_gives_a_frame_or_a_refusal(extension, place, value):
    image = compressed(extension)
    image.data = bytearray(image.data)
    image.data[place % len(image.data)] = value
    try:
        outcome = decode(image).dtype.name
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith(("uint8", "compressed image of"))


def test_a_huge_compressed_image_is_refused_before_it_is_unpacked():
    image = compressed(".png")
    image.data = image.data[:16] + struct.pack(">II", 30000, 30000) + image.data[24:]
    with pytest.raises(ValueError, match="30000x30000; sides must be 1 to 8192"):
        decode(image)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"encoding": "h264"}, "'h264' is not one of bgr8"),
        ({"data": bytes(24)}, "has 24 bytes, but height x step is 36"),
        ({"data": bytes(48)}, "has 48 bytes"),
        ({"step": 4}, "step of 4 bytes, but a row needs 12"),
        ({"width": 0}, "0x3 bgr8 image must have sides from 1 to 8192"),
        ({"height": 2**32 - 1}, "must have sides from 1 to 8192"),
        ({"encoding": "nv12"}, "odd side"),
    ],
)
def test_a_bad_image_is_refused_with_the_cause(fields, cause):
    with pytest.raises(ValueError, match=cause):
        decode(message(**fields))


@settings(max_examples=400)
@given(st.sampled_from(ENCODINGS), *[st.integers(0, 4)] * 2, st.integers(0, 33), st.data())
def test_any_fields_give_a_frame_of_the_stated_size_or_a_refusal(
    encoding, width, height, step, data
):
    size = data.draw(st.sampled_from([height * step, height * step * 3 // 2, 7]))
    pixels = data.draw(st.binary(min_size=size, max_size=size))
    try:
        outcome = "{1}x{0} ".format(*decode(message(encoding, width, height, step, pixels)).shape)
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith(f"{width}x{height} ")


@pytest.mark.parametrize(("encoding", "kind"), [("16UC1", np.uint16), ("32FC1", np.float32)])
def test_depth_keeps_its_values(encoding, kind):
    depth = np.arange(1000, 1012).reshape(3, 4).astype(kind)
    image = packed(encoding, depth, padding=3, big=True)
    np.testing.assert_array_equal(decode_depth(image), depth)
    assert decode_depth(image).dtype == kind
    with pytest.raises(ValueError, match="'bgr8' is not one of 16UC1"):
        decode_depth(message())


# cv_bridge is built for the system's Python and NumPy, so it runs in a process of its own.
SYSTEM_PYTHON = "/usr/bin/python3"
REFERENCE = """
import pickle, sys, types
try:
    from cv_bridge import CvBridge
except ImportError:
    sys.exit(77)
frames = []
for fields, wanted in pickle.load(sys.stdin.buffer):
    read = CvBridge().compressed_imgmsg_to_cv2 if "format" in fields else CvBridge().imgmsg_to_cv2
    frames.append(read(types.SimpleNamespace(**fields), wanted).tolist())
pickle.dump(frames, sys.stdout.buffer)
"""


def test_the_decoder_agrees_with_cv_bridge_where_that_is_right():
    noise = np.random.default_rng(0).integers(0, 256, PICTURE.shape, dtype=np.uint8)
    names = ["bgr8", "rgb8", "bgra8", "rgba8", "yuv422"]
    names += [name for name in ENCODINGS if name.startswith("bayer") and name.endswith("8")]
    cases = [(decode, encoded(name, noise), "bgr8") for name in names]
    cases += [(decode, encoded(name, noise), "passthrough") for name in ("mono8", "8UC1", "8UC3")]
    cases += [(decode, compressed(kind, noise), "bgr8") for kind in (".jpg", ".png")]
    cases += [(decode_depth, encoded(name, noise), "passthrough") for name in ("16UC1", "32FC1")]
    request = pickle.dumps([(vars(image), wanted) for _, image, wanted in cases])
    reason = "needs cv_bridge for the system's Python: apt install python3-cv-bridge"
    if not Path(SYSTEM_PYTHON).exists():
        pytest.skip(reason)
    command = [SYSTEM_PYTHON, "-I", "-c", REFERENCE]
    reply = subprocess.run(command, input=request, capture_output=True, env={}, check=False)
    if reply.returncode == 77:
        pytest.skip(reason)
    assert reply.returncode == 0, reply.stderr.decode()
    for (read, image, _), expected in zip(cases, pickle.loads(reply.stdout), strict=True):
        # Versions of OpenCV round differently.
        np.testing.assert_allclose(read(image), expected, atol=1, err_msg=str(vars(image))[:40])
