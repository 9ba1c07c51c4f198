"""Emulated counts are deterministic, so they can be held to limits as times cannot."""

import pytest

import counts
from mcu_gen.bench import bench
from tools import require_emulator

pytestmark = pytest.mark.emulator

BLACK_PILL = "cortex-m4 --flash 248K --ram 24K --rate 12000 --text 40K"
# Each row's most instructions in millions, and bytes of RAM and flash.
LIMITS = {
    "esp32": (41.77, 30 * 1024, 340_000),
    "esp32s3": (17.89, 32 * 1024, 365_000),
    "esp32c3": (64.84, 30 * 1024, 350_000),
    "cortex-m0plus": (76.32, 32 * 1024, 335_000),
    "cortex-m3": (46.59, 30 * 1024, 335_000),
    "cortex-m4": (26, 29 * 1024, 325_000),
    "cortex-m7": (26, 29 * 1024, 325_000),
    "cortex-m33": (26, 29 * 1024, 325_000),
    "cortex-m55": (8.14, 30 * 1024, 345_000),
    "cortex-m4 --ram 20K": (29, 20 * 1024, 325_000),
    "cortex-m4 --rate 12000 --ram 16.5K": (22, 16.5 * 1024, 292_000),
    "cortex-m4 --flash 235000": (30, 32 * 1024, 235_000),
    BLACK_PILL: (25, 24 * 1024, 253_952),
    "esp32 --rate 12000": (33, 30 * 1024, 300_000),
    "esp32c3 --rate 12000": (52, 30 * 1024, 310_000),
    "cortex-m0plus --rate 12000": (60, 32 * 1024, 295_000),
    "cortex-m55 --rate 12000": (6.5, 30 * 1024, 310_000),
}


def require_compilers(build):
    core = build.target.core
    for compiler in core.compilers:
        require_emulator(core, compiler.name)


@pytest.mark.parametrize("name", LIMITS)
def test_counts_are_within_their_limits_and_have_not_grown(starter_build, name):
    target, options = counts.options(name)
    build = starter_build(target, **options)
    require_compilers(build)
    promised = target == "cortex-m4"  # short calls, and few weights read
    row, recorded = counts.measure(name, build, whole=promised), counts.recorded(name)
    millions, ram, flash = LIMITS[name]

    assert row["O2"] <= millions
    assert max(row.get("Os", 0), row.get("zig", 0)) <= 1.05 * millions
    assert row["ram"] <= ram
    assert row["flash"] <= flash
    if promised:
        assert row["longest_call"] <= 64_000
    if name == "cortex-m4":
        assert row["first_sample"] <= 10
        assert row["weights_read"] <= 3

    assert row.keys() | counts.SLOW_COLUMNS == recorded.keys()
    assert {key: row[key] for key in row if row[key] > 1.03 * recorded[key]} == {}

    estimate = build.manifest.estimates["instructions_per_second"]
    assert estimate == pytest.approx(row["O2"] * 1e6, rel=0.1)


@pytest.mark.parametrize(
    ("name", "utterance"),
    [("cortex-m4", "long"), (BLACK_PILL, "text")],
)
def test_no_call_is_long_whatever_is_said(starter_build, name, utterance):
    target, options = counts.options(name)
    build = starter_build(target, **options)
    require_compilers(build)
    # zig's code is the larger, and a compressed build has no flash to spare.
    result = bench(build, compiler="zig", utterances=[utterance], layers=False)
    cost = result.utterances[utterance]
    assert cost.longest_call <= 64_000 < cost.longest_read
    assert cost.stepped_per_second <= 1.05 * cost.per_second
    assert result.memory.flash <= build.manifest.estimates["flash_bytes"]


@pytest.mark.parametrize(("target", "limit"), [("cortex-m55", 0.45), ("cortex-m7", 1.1)])
def test_piperlite_instructions_per_product(piper_build, target, limit):
    build = piper_build("vi-vais1000-1p46m", target)  # the narrowest, and so the hardest
    require_compilers(build)
    assert bench(build, utterances=["short"], steps=False).utterances["short"].per_mac <= limit
