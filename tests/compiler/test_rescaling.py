"""The rescaling equation, worked in Python's unbounded integers against exact arithmetic."""

import itertools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mcu_gen.compiler.formats import Format
from mcu_gen.compiler.rescaling import Sums, rescale


def before_the_shift(found, row, total, residual):
    product = total * int(found.multipliers[row]) >> 16
    return product + int(found.biases[row]) + residual * found.gain


@st.composite
def layers(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    scale = 10 ** rng.uniform(-5, 0)
    units = scale * 10 ** rng.uniform(-7, -0.5) * rng.uniform(-1, 1, 4)
    bias = scale * rng.normal(size=4) * 10 ** rng.uniform(0, 9)
    sums = Sums(units, bias, (2 ** rng.uniform(20, 31, 4)).astype(np.int64))
    wanted = Format(scale, factors=rng.integers(1, 30, 4) if draw(st.booleans()) else None)
    return sums, wanted, scale * 10 ** rng.uniform(-3, 1) * draw(st.booleans())


@given(layers())
@settings(max_examples=150)
def test_nothing_overflows_and_the_result_is_right(layer):
    sums, wanted, residual_scale = layer
    found = rescale(sums, wanted, residual_scale)
    assume(found or not residual_scale)
    assert wanted.scale <= found.format.scale * (1 + 1e-12) <= 1.25 * wanted.scale
    assert max(np.abs(found.multipliers).max(), found.gain) < 2**15
    units = np.resize(found.format.units, 4)
    for row, share, residual in itertools.product(range(4), (-1, 1e-3, 1), (-32768, 5, 32767)):
        total = int(share * sums.largest[row])
        value = before_the_shift(found, row, total, residual)
        assert -(2**31) <= value < 2**31
        exact = (total * sums.units[row] + sums.bias[row]) / units[row]
        exact += residual * residual_scale / found.format.scale
        # Half a step, the bias's and the product's last bits, and half a unit of the multiplier.
        allowed = 0.5 + (1.5 + abs(total) / 2**17) / 2**found.shift
        assert np.clip(value >> found.shift, -32768, 32767) == pytest.approx(
            np.clip(exact, -32768, 32767), abs=allowed
        )


def test_a_residual_is_never_given_a_coarse_gain():
    sums = Sums(np.array([1 / 40]), np.zeros(1), 2**24)  # allows a shift of 4
    assert rescale(sums, Format(1.0), 0.3).gain == 4
    assert rescale(sums, Format(1.0), 0.2) is None
    assert rescale(sums, Format(1.0), 0.01) is None


def test_a_bias_that_always_saturates_costs_the_other_rows_nothing():
    plain, dead = (Sums(np.full(2, 1e-3), np.array([0, bias]), 2**24) for bias in (0, -1e9))
    assert rescale(dead, Format(1.0)).shift == rescale(plain, Format(1.0)).shift


def test_an_angle_keeps_its_bias_modulo_a_turn():
    found = rescale(Sums(np.array([1e-3]), np.array([2048e6 + 7]), 2**24), Format(1.0, wraps=True))
    assert before_the_shift(found, 0, 0, 0) >> found.shift == 7


def test_sums_too_large_for_any_shift_have_no_answer():
    assert rescale(Sums(np.array([0.6]), np.zeros(1), 2**24), Format(1.0)) is None
