"""Rounding weights: exact on a grid, better than nearest with moments, and never overflowing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import synthetic
from mcu_gen.compiler.calibration import Moments
from mcu_gen.compiler.model import Compiler
from mcu_gen.compiler.rounding import Rounding, round_weights
from mcu_gen.graph.ops import Dense

seeds = st.integers(0, 2**32 - 1)


def dense(weight, grid=None):
    return Dense("layer", (), len(weight), weight[:, None, :], np.zeros(len(weight)), 0, grid=grid)


def correlated_inputs(rng, depth, mean=0.0):
    sources = rng.normal(size=(2000, depth // 4))
    return sources @ rng.normal(size=(depth // 4, depth)) + rng.normal(mean, 0.1, (2000, depth))


def output_errors(op, rounded, inputs):
    return inputs @ (rounded.weight - op.weight)[:, 0].T + rounded.bias - op.bias


@given(seeds, st.integers(1, 400), st.booleans())
@settings(max_examples=20)
def test_each_weight_is_within_half_a_step(seed, depth, wide):
    rng = np.random.default_rng(seed)
    op = dense(rng.normal(size=(5, depth)) * 10 ** rng.uniform(-6, 4, (5, 1)))
    rounded = round_weights(Rounding(op, 16 if wide else 8))
    assert np.abs(rounded.codes).max() <= (32767 if wide else 127)
    assert np.all(np.abs(rounded.weight - op.weight) <= rounded.steps[:, None, None] * 0.500001)
    assert rounded.wide == wide


@pytest.mark.parametrize("factor", [1, 3, 100])
def test_weights_on_a_grid_stay_exact_when_a_channel_has_a_factor(factor):
    rng = np.random.default_rng(0)
    codes, grid = rng.integers(-127, 128, (6, 40)), rng.uniform(0.001, 1, 6)
    codes[:, 0] = rng.integers(-42, 43, 6)
    units = np.r_[factor, np.ones(39)]
    op = dense(codes * grid[:, None], grid)
    rounded = round_weights(Rounding(op, 8), units)
    assert_array_equal(rounded.codes[:, 0], codes * units)
    assert_allclose(rounded.weight, op.weight)
    assert rounded.wide == (factor == 100)


@pytest.mark.parametrize("depth", [24, 200])
def test_later_weights_make_up_for_the_errors_of_earlier_ones(depth):
    rng = np.random.default_rng(depth)
    op, inputs = dense(rng.normal(size=(30, depth))), correlated_inputs(rng, depth)
    nearest = output_errors(op, round_weights(Rounding(op, 8)), inputs[1000:])
    fed_back = output_errors(
        op, round_weights(Rounding(op, 8, Moments.of(inputs[:1000]))), inputs[1000:]
    )
    assert fed_back.var(axis=0).mean() < nearest.var(axis=0).mean() / 5


@pytest.mark.parametrize("bits", [4, 8])
def test_later_rows_make_up_for_what_is_heard_of_earlier_ones(bits):
    rng = np.random.default_rng(bits)
    op = dense(rng.normal(size=(40, 24)) * rng.uniform(0.5, 2, (40, 1)))
    inputs, listener = correlated_inputs(rng, 24), rng.normal(size=(40, 5))

    def heard(sensitivity):
        rounded = round_weights(Rounding(op, bits, Moments.of(inputs), sensitivity=sensitivity))
        assert not np.any(rounded.codes % 2 ** (8 - bits))
        assert not rounded.wide
        return np.var(output_errors(op, rounded, inputs) @ listener)

    assert heard(listener @ listener.T) < heard(None) / 5


def test_the_bias_makes_up_for_the_mean_error():
    rng = np.random.default_rng(1)
    op, inputs = dense(rng.normal(size=(30, 40))), correlated_inputs(rng, 40, mean=50)
    units = rng.integers(1, 4, 40)
    errors = output_errors(op, round_weights(Rounding(op, 8, Moments.of(inputs)), units), inputs)
    assert np.abs(errors.mean(axis=0)).max() < 1e-9


@given(seeds, st.integers(2, 2000), st.sampled_from(["int8", "int16", "grid"]))
@settings(max_examples=40)
def test_no_input_can_overflow_a_sum(seed, depth, kind):
    rng = np.random.default_rng(seed)
    # Equal weights all round the same way, which takes a sum furthest past its estimate.
    weight = np.vstack([np.full(depth, 127.0), rng.integers(-127, 128, (3, depth))])
    op = dense(weight, np.ones(4) if kind == "grid" else None)
    rounded = round_weights(Rounding(op, 16 if kind == "int16" else 8))
    worst = np.abs(rounded.codes).sum(axis=(1, 2)) * 32768
    assert_array_equal(rounded.largest_sums, worst)
    assert 2**31 > worst[0] >= min(2**31 * 0.9, 127 * depth * 32768)
    assert worst.max() < 2**31


def test_a_voice_off_the_grid_is_rounded_with_its_moments():
    model = next(Compiler(synthetic.nano_voice(1, on_grid=False, blocks=1)).models())
    layers = [layer for stage in model.stages.values() for layer in stage if not layer.wide]
    assert layers
    for layer in layers:
        nearest = round_weights(Rounding(layer.convolution, 8))
        assert not np.array_equal(layer.weights, nearest.codes)
        assert not np.array_equal(layer.rounded.bias, nearest.bias)


def test_a_row_of_zeros_stays_zero():
    op = dense(np.array([[0.0, 0.0], [1.0, -0.3]]))
    assert round_weights(Rounding(op, 8)).codes[:, 0].tolist() == [[0, 0], [127, -38]]
    packed = Rounding(op, 4, Moments.of(np.eye(2)), sensitivity=np.ones((2, 2)))
    assert not round_weights(packed).weight[0].any()
