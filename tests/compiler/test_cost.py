"""The estimates, and the plan that they choose."""

from dataclasses import replace

import pytest

from mcu_gen.compiler.cost import Cost, choose_plan, manifest_load
from mcu_gen.errors import McuGenError
from mcu_gen.targets import find_target
from runtime_rig import sketch

ESP32 = find_target("esp32")


def cost_on(target, ram=None):
    return choose_plan(sketch("starter"), target, ram)[2]


def test_waiting_for_flash_takes_its_share_of_the_time():
    core = replace(ESP32.core, cycles_per_instruction=2.0)
    target = replace(ESP32, core=core, clock_mhz=200, flash_mb_per_s=8.0)
    cost = Cost(0, 0, 0, 0, instructions=30e6, bytes_read=1.5e6, bytes_refetched=0.5e6)
    assert cost.real_time_mhz(replace(target, flash_mb_per_s=None)) == 60
    assert cost.real_time_mhz(target) == 80
    assert cost.real_time_mhz(replace(target, flash_mb_per_s=2.0)) is None
    assert manifest_load(target, cost.estimates(target)) == pytest.approx(0.3 + 0.25)
    assert manifest_load(replace(target, clock_mhz=None), cost.estimates(target)) is None


def test_weights_push_code_and_tables_out_of_a_small_cache():
    small, usual = (cost_on(replace(ESP32, flash_cache_bytes=size)) for size in (8192, 32768))
    assert small.bytes_refetched > 2 * usual.bytes_refetched > 0
    assert small.real_time_mhz(ESP32) > usual.real_time_mhz(ESP32)
    assert cost_on(replace(ESP32, engine_in_ram=True)).bytes_refetched == 0


def test_more_ram_buys_less_flash_traffic():
    cost = cost_on(ESP32, 52 * 1024)
    assert cost.bytes_read + cost.bytes_refetched < 1.2e6 < cost_on(ESP32).bytes_read / 2


def test_weights_that_a_pass_reads_twice_come_from_the_cache():
    board = find_target("pico2")  # its kernels take a pass of 32 frames in two blocks
    cached, uncached = (cost_on(replace(board, flash_cache_bytes=n), 64_000) for n in (32768, None))
    assert cached.bytes_read < 0.85 * uncached.bytes_read


@pytest.mark.parametrize("target", ["esp32", "cortex-m0plus", "cortex-m4"])
def test_twenty_kilobytes_hold_two_spectra(target):
    """With one, a pass over the largest layers serves a single frame."""
    assert choose_plan(sketch("starter"), find_target(target), 20 * 1024)[0].passes.wave == 2


@pytest.mark.parametrize("family", ["nano", "piperlite", "vocos"])
def test_a_refusal_names_the_least_ram_that_any_plan_takes(family):
    model, target = sketch(family), find_target("cortex-m4")
    # A target that is too small gets the smallest plan.
    least = choose_plan(model, replace(target, ram_bytes=1), None)[2].ram_bytes
    assert choose_plan(model, target, least)[2].ram_bytes == least
    with pytest.raises(McuGenError, match=f": 1 short. .* --ram {least}\\."):
        choose_plan(model, target, least - 1)
