"""The fused kernels against the papers' equations, written out on full complex spectra."""

import numpy as np
import pytest

from cf_tracker.filters.admm import Admm
from cf_tracker.filters.automatic import AutomaticFilter, AutomaticSettings
from cf_tracker.filters.deconvolution import DeconvolutionFilter
from cf_tracker.filters.dual import KernelFilter, KernelSettings
from cf_tracker.filters.ensemble import Ensemble
from cf_tracker.filters.masked import MaskedFilter, MaskedSettings
from cf_tracker.filters.regularised import RegularisedFilter, RegularisedSettings
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.numeric.fourier import Grid

SHAPES = [(16, 16), (15, 18)]


def dft(values):
    return np.fft.fft2(values, axes=(0, 1))


def problem(rows, columns, channels=8):
    grid = Grid(rows, columns)
    rng = np.random.default_rng(rows)
    samples = rng.random((3, rows, columns, channels), np.float32)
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


@pytest.mark.parametrize("shape", SHAPES)
def test_one_channel_filters_are_mosse_and_stc(shape):
    grid, samples, label, x, y = problem(*shape, channels=1)
    settings = RidgeSettings(learning_rate=0.25)
    mosse, stc = (kind(samples[0], label, settings) for kind in (RidgeFilter, DeconvolutionFilter))
    mosse.train(samples[1], label, 1.0)
    stc.train(samples[1], label, 1.0)
    cross, auto = [y * each.conj() for each in x[:2]], [abs(each) ** 2 + 0.01 for each in x[:2]]
    quotient_of_means = (0.75 * cross[0] + 0.25 * cross[1]) / (0.75 * auto[0] + 0.25 * auto[1])
    mean_of_quotients = 0.75 * cross[0] / auto[0] + 0.25 * cross[1] / auto[1]
    assert_responds(grid, mosse, samples[2], (quotient_of_means * x[2])[:, :, 0])
    assert_responds(grid, stc, samples[2], (mean_of_quotients * x[2])[:, :, 0])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weighted", [False, True])
def test_kernel_filter_is_kcf_or_cn(shape, weighted):
    grid, samples, label, x, y = problem(*shape)
    solver = KernelFilter(samples[0], label, KernelSettings(learning_rate=0.25), grid, weighted)
    solver.train(samples[1], label, 1.0)

    def kernel(a, b):
        energies = (abs(a) ** 2 + abs(b) ** 2).sum() / a[:, :, 0].size
        distance = energies - 2 * np.fft.ifft2((a.conj() * b).sum(2)).real
        return dft(np.exp(-distance.clip(0) / (0.5**2 * a.size)))

    k0, k1 = kernel(x[0], x[0]), kernel(x[1], x[1])
    alpha = 0.75 / (k0 + 0.01) + 0.25 / (k1 + 0.01)
    if weighted:
        alpha = (0.75 * k0 + 0.25 * k1) / (0.75 * k0 * (k0 + 0.01) + 0.25 * k1 * (k1 + 0.01))
    expected = y[:, :, 0] * alpha * kernel(0.75 * x[0] + 0.25 * x[1], x[2])
    assert_responds(grid, solver, samples[2], expected)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("passes", [2, 4])
def test_masked_filter_is_bacf(shape, passes):
    grid, samples, label, spectra, y = problem(*shape)
    settings = MaskedSettings(learning_rate=0.25, admm_passes=passes)
    solver = MaskedFilter(samples[0], label, settings, grid, Admm(grid, (4, 5), 1.0))
    solver.train(samples[1], label, 1.0)

    cells, top, left = shape[0] * shape[1], shape[0] // 2 - 2, shape[1] // 2 - 2
    mask = np.zeros((*shape, 1))
    mask[top : top + 4, left : left + 5] = 1
    x, h, multiplier = 0.75 * spectra[0] + 0.25 * spectra[1], 0, 0
    for mu in 10.0 ** np.arange(passes):
        q = x * y.conj() / cells + mu * h - multiplier
        g = (q - x * ((x.conj() * q).sum(2) / ((abs(x) ** 2).sum(2) + cells * mu))[:, :, None]) / mu
        h = dft(mask * cells / (mu * cells + 0.01) * np.fft.ifft2(mu * g + multiplier, axes=(0, 1)))
        multiplier = multiplier + mu * (g - h)
    assert_responds(grid, solver, samples[2], (g.conj() * spectra[2]).sum(2))


def test_autotrack_skips_a_frame_whose_response_varies_too_much():
    grid, samples, label, *_ = problem(16, 16)
    responses = {}
    for limit in (1.0, 1e9):
        settings = AutomaticSettings(variation_limit=limit)
        solver = AutomaticFilter(samples[0], label, settings, grid, Admm(grid, (4, 5), 1.0))
        solver.train(samples[2], label, 1.0)
        before = solver.respond(samples[2])
        solver.train(-samples[1], label, 1.0)
        responses[limit] = np.array_equal(before, solver.respond(samples[2]))
    assert responses == {1.0: True, 1e9: False}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_expert_is_the_ridge_filter_of_its_groups(shape):
    _, samples, label, *_ = problem(*shape, channels=24)
    first, probe = ([part.copy() for part in np.split(x, 3, axis=2)] for x in samples[:2])
    responses = Ensemble(first, label, RidgeSettings(regularisation=1e-6)).respond_each(probe)
    subsets = [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)]
    for subset, response in zip(subsets, responses, strict=True):
        x, z = (np.concatenate([groups[i] for i in subset], axis=2) for groups in (first, probe))
        expected = RidgeFilter(x, label, RidgeSettings(regularisation=1e-6)).respond(z)
        np.testing.assert_allclose(response, expected, rtol=1e-3, atol=1e-4)
