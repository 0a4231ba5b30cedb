import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.numeric import fourier, spectra
from cf_tracker.numeric.components import follow_axes, principal_axes, second_moments

sides, moves = st.integers(8, 30), st.integers(-5, 5)


@settings(max_examples=30)
@given(sides, sides, moves, moves)
def test_centring_is_a_roll_and_keeps_the_energy(rows, columns, dx, dy):
    grid = fourier.Grid(rows, columns)
    values = np.random.default_rng(rows).normal(size=(rows, columns, 8)).astype(np.float32)
    bases = [fourier.basis(n, np.arange(n)) for n in (rows, columns)]
    moved = spectra.centred(fourier.forward(values, *bases), grid, (dx, dy))
    expected = fourier.forward(np.roll(values, (-dy, -dx), (0, 1)), *bases)
    np.testing.assert_allclose(moved, expected, atol=1e-3)
    energy = spectra.dot(moved.ravel(), moved.ravel(), spectra.parseval_weights(grid, 8))
    assert energy == pytest.approx(np.square(values).sum(), 1e-4)


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_followed_axes_become_the_principal_ones(seed):
    rng = np.random.default_rng(seed)
    mixing = np.linalg.qr(rng.normal(size=(16, 16)))[0] * 0.6 ** np.arange(16)
    moments = second_moments((rng.normal(size=(30, 30, 16)) @ mixing.T + 1).astype("f4"), True)
    axes = np.eye(3, 16, dtype=np.float32)
    for _ in range(10):
        variances = follow_axes(moments, axes)
    np.testing.assert_allclose(abs(axes @ principal_axes(moments, 3).T), np.eye(3), atol=1e-2)
    np.testing.assert_allclose(variances, np.linalg.eigvalsh(moments)[:-4:-1], rtol=1e-2)


def test_axes_stay_where_they_are_on_a_blank():
    axes = np.eye(3, 16, dtype=np.float32)
    follow_axes(np.zeros((16, 16), np.float32), axes)
    np.testing.assert_allclose(axes, np.eye(3, 16))
