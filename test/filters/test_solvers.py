"""The fused kernels against the papers' equations, written out on full complex spectra."""

import numpy as np
import pytest

from cf_tracker.filters.regularised import RegularisedFilter, RegularisedSettings
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.numeric.fourier import Grid

SHAPES = [(16, 16), (15, 18)]


def dft(values):
    return np.fft.fft2(values, axes=(0, 1))


def problem(rows, columns):
    grid = Grid(rows, columns)
    rng = np.random.default_rng(rows)
    samples = rng.random((3, rows, columns, 8), np.float32)
    label = rng.random((rows, columns), np.float32)
    taper = np.outer(np.hanning(rows), np.hanning(columns))[:, :, None]
    y, half = dft(label[:, :, None]), np.arange(columns // 2 + 1)
    plane = (
        y[: rows // 2 + 1, np.r_[half, -half]].astype(np.complex64).reshape(-1, 1).view(np.float32)
    )
    return grid, [*map(grid.spectrum, samples)], plane, [dft(x * taper) for x in samples], y


def assert_responds(grid, solver, probe, expected_spectrum):
    response = grid.response_map(solver.respond(probe).reshape(grid.plane_shape))
    expected = np.fft.fftshift(np.fft.ifft2(expected_spectrum).real)
    np.testing.assert_allclose(response, expected, atol=1e-4 * abs(expected).max())


@pytest.mark.parametrize("shape", SHAPES)
def test_ridge_filter_is_dsst(shape):
    grid, samples, label, x, y = problem(*shape)
    solver = RidgeFilter(samples[0], label, RidgeSettings(learning_rate=0.25))
    solver.train(samples[1], label, 1.0)
    numerator = y * (0.75 * x[0] + 0.25 * x[1]).conj()
    denominator = (0.75 * abs(x[0]) ** 2 + 0.25 * abs(x[1]) ** 2).sum(2) + 0.01
    assert_responds(grid, solver, samples[2], (numerator * x[2]).sum(2) / denominator)


@pytest.mark.parametrize("shape", SHAPES)
def test_regularised_filter_is_strcf(shape):
    grid, samples, label, spectra, y = problem(*shape)
    solver = RegularisedFilter(samples[0], label, RegularisedSettings(), grid, (4, 5))
    solver.train(samples[1], label, 1.0)

    cells, top, left = shape[0] * shape[1], shape[0] // 2 - 2, shape[1] // 2 - 2
    w = np.full((*shape, 1), 1e5)
    w[top : top + 4, left : left + 5] = 1e-3
    f = 0
    for x, mu in zip(spectra, (0, 15), strict=False):
        previous, g, h = f, 0, 0
        for gamma in (1, 0.1):
            q = x * y.conj() / cells + gamma * g - h + mu * previous
            along = (x.conj() * q).sum(2) / ((abs(x) ** 2).sum(2) + cells * (gamma + mu))
            f = (q - x * along[:, :, None]) / (gamma + mu)
            g = dft(np.fft.ifft2(gamma * f + h, axes=(0, 1)).real / (w**2 + gamma))
            h = h + gamma * (f - g)
    assert_responds(grid, solver, samples[2], (f.conj() * spectra[2]).sum(2))
