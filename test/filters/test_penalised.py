"""SRDCF's and ECO's solvers against a dense solution of their least-squares problem."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.filters.factorised import factorise
from cf_tracker.filters.gauss_seidel import SweepSettings, SweptFilter
from cf_tracker.filters.normal import NormalEquations
from cf_tracker.filters.penalty import PenaltySettings, SpatialPenalty
from cf_tracker.filters.sample_space import SampleSpace
from cf_tracker.filters.solver import correlate
from cf_tracker.numeric import fourier
from cf_tracker.numeric.fourier import Grid, lags
from cf_tracker.numeric.spectra import conjugate, dot

TARGET = 3.0, 4.0


def spectrum(values):
    """Untapered, with the origin in the middle."""
    bases = (fourier.basis(n, lags(n)) for n in values.shape[:2])
    return fourier.forward(values.astype(np.float32), *bases)


def values_of(transformed, grid):
    inverses = (fourier.inverse_basis(n, lags(n)) for n in (grid.rows, grid.columns))
    return fourier.inverse(transformed, *inverses)


def squared_weight(penalty, grid):
    return values_of(penalty(spectrum(np.ones((grid.rows, grid.columns, 8)))), grid)[:, :, :1]


def gaussian(grid):
    return np.exp(-(lags(grid.rows)[:, None] ** 2 + lags(grid.columns) ** 2) / 2).astype("f4")


def dense_response(samples, shares, squares, label, probe):
    def shifts(x):
        moves = [(-dy, -dx) for dy in lags(x.shape[0]) for dx in lags(x.shape[1])]
        return np.array([np.roll(x, move, (0, 1)).ravel() for move in moves])

    matrix, right = np.diag(np.broadcast_to(squares, probe.shape).ravel()).astype(float), 0
    for x, share in zip(map(shifts, samples), shares, strict=True):
        matrix, right = matrix + share * x.T @ x, right + share * x.T @ label.ravel()
    return (shifts(probe) @ np.linalg.solve(matrix, right)).reshape(label.shape)


@settings(max_examples=20)
@given(st.integers(8, 25), st.integers(8, 25))
def test_the_penalty_multiplies_by_a_weight_that_is_least_on_the_target(rows, columns):
    grid, f = Grid(rows, columns), np.random.default_rng(rows).normal(size=(rows, columns, 8))
    penalty = SpatialPenalty(grid, TARGET, PenaltySettings())
    squares = squared_weight(penalty, grid)
    close = 1e-5 * float(squares.max())
    np.testing.assert_allclose(values_of(penalty(spectrum(f)), grid), squares * f, atol=close)
    assert squares[rows // 2, columns // 2] == pytest.approx(0.1**2, abs=close)
    assert squares[0, 0] > 3**2


@pytest.mark.parametrize("shape", [(8, 8), (9, 10)])
def test_both_solvers_reach_the_least_squares_filter(shape):
    grid, tuning = Grid(*shape), SweepSettings(centre_penalty=2.0, sample_weight=0.25, sweeps=20)
    samples, label = np.random.default_rng(0).normal(size=(3, *shape, 8)) / 4, gaussian(grid)
    penalty = SpatialPenalty(grid, TARGET, tuning)
    squares = squared_weight(penalty, grid)
    expected = dense_response(samples[:2], (0.75, 0.25), squares, label, samples[2])
    close = 0.01 * abs(expected).max()

    x = [*map(spectrum, samples)]
    equations = NormalEquations(grid.plane(label), penalty, grid, 8)
    f, _ = equations.improved(np.zeros_like(x[0]), [(x[0], 0.75), (x[1], 0.25)], x[0] ** 2, 60)
    np.testing.assert_allclose(grid.response_map(correlate(f, x[2])), expected, atol=close)

    # SRDCF's samples have their origin in the corner.
    x = [spectrum(np.fft.fftshift(each, (0, 1))) for each in samples]
    swept = SweptFilter(x[0], grid.plane(label), tuning, grid, TARGET)
    for pace in (1, 0, 0, 0):
        swept.train(x[1], grid.plane(label), pace)
    np.testing.assert_allclose(grid.response_map(swept.respond(x[2])), expected, atol=close)


def test_fitting_the_projection_lowers_the_loss_and_keeps_blocks_apart():
    grid, rng = Grid(12, 13), np.random.default_rng(0)
    sample, label = spectrum(rng.normal(size=(12, 13, 16)) / 20), grid.plane(gaussian(grid))
    equations = NormalEquations(label, SpatialPenalty(grid, TARGET, PenaltySettings()), grid, 8)
    first = np.kron(np.eye(2), rng.normal(size=(8, 4)) / 3).astype(np.float32)

    def loss(f, projection):
        error = conjugate(correlate(sample @ projection, f)) - label
        spatial = dot(f.ravel(), equations.penalty(f).ravel(), equations.weights)
        return np.square(grid.response_map(error)).sum() + spatial

    f, projection = factorise(sample, first, equations, 12 * 13, 10)
    assert loss(f, projection) < 0.7 * loss(equations.solved(sample @ first, 150), first)
    assert np.array_equal(projection == 0, first == 0)


@settings(max_examples=20)
@given(st.integers(2, 6), st.integers(0, 1000))
def test_merging_keeps_the_mean_sample_and_a_rare_view(size, seed):
    rng = np.random.default_rng(seed)
    samples = rng.normal(size=(2 * size, 5, 2, 8)).astype(np.float32)
    samples[1] += 50
    space, mean = SampleSpace(samples[0], size, np.ones(80, np.float32)), samples[0]
    for sample in samples[1:]:
        space.add(sample, 0.05)
        mean = 0.95 * mean + 0.05 * sample
    assert len(space.samples) == size
    np.testing.assert_allclose(np.tensordot(space.weights, space.samples, 1), mean, atol=1e-4)
    assert any(np.array_equal(each, samples[1]) for each in space.samples)
