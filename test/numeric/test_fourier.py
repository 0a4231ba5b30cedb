import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.numeric import fourier
from cf_tracker.numeric.matrix import multiply
from cf_tracker.numeric.peaks import find_peak

quick = settings(max_examples=30, deadline=None, derandomize=True)
sides = st.integers(8, 41)


def noise(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(np.float32)


@quick
@given(st.integers(1, 30), st.integers(1, 30), sides)
def test_multiply_equals_numpy_for_any_shape_and_stride(rows, depth, columns):
    left, right = noise(depth, rows).T, noise(depth, columns)
    np.testing.assert_allclose(multiply(left, right), left @ right, atol=1e-4)


def test_multiply_refuses_shapes_it_would_overrun():
    with pytest.raises(ValueError, match="shapes"):
        multiply(noise(3, 4), noise(4, 7))


@pytest.mark.parametrize(
    "shape", [(8, 8), (9, 12), (36, 37), (41, 41), (120, 131), (251, 160), (190, 221)]
)
def test_spectrum_is_the_dft_of_the_tapered_grid(shape):
    rows, columns = shape
    features = noise(rows, columns, 8)
    taper = np.outer(np.hanning(rows), np.hanning(columns))[:, :, None]
    half = np.arange(columns // 2 + 1)
    expected = np.fft.fft2(features * taper, axes=(0, 1))[: rows // 2 + 1, np.r_[half, -half]]
    spectrum = fourier.Grid(rows, columns).spectrum(features)
    np.testing.assert_allclose(
        spectrum[:, 0] + 1j * spectrum[:, 1], expected.reshape(-1, 8), atol=2e-3
    )


@quick
@given(sides, sides)
def test_inverse_undoes_forward(rows, columns):
    grid = noise(rows, columns, 16)
    spectrum = fourier.forward(grid, *(fourier.basis(n, np.arange(n)) for n in (rows, columns)))
    inverses = (fourier.inverse_basis(n, np.arange(n)) for n in (rows, columns))
    np.testing.assert_allclose(fourier.inverse(spectrum, *inverses), grid, atol=1e-4)


@quick
@given(st.integers(20, 41), st.integers(20, 41), st.floats(-4, 4), st.floats(-4, 4))
def test_peak_is_found_between_cells(rows, columns, dx, dy):
    x, y = np.meshgrid(fourier.lags(columns), fourier.lags(rows))
    response = np.exp(-((x - dx) ** 2 + (y - dy) ** 2) / 5).astype(np.float32)
    peak = find_peak(response, fourier.Grid(rows, columns), 5)
    assert peak == pytest.approx((dx, dy, 1.0), abs=0.02)


def test_flat_response_has_a_finite_peak():
    assert np.isfinite(find_peak(np.zeros((12, 12), np.float32), fourier.Grid(12, 12), 5)).all()
