"""`bench` on an engine whose costs are known, and on the real one."""

import json
import re
import zlib
from dataclasses import replace

import pytest

from mcu_gen.bench import bench
from mcu_gen.benchmark.inputs import choose_inputs
from mcu_gen.compiler.cost import STACK_BYTES
from mcu_gen.devices.emulator import emulated_port
from mcu_gen.emit.writer import write_build
from mcu_gen.errors import McuGenError
from mcu_gen.harness.engine import Engine
from mcu_gen.manifest import Manifest
from mcu_gen.targets import cores, find_target
from mcu_gen.toolchains.cross import link_image
from mcu_gen.voices import voice_config
from stack_bound import OBJDUMP, stack_bound
from synthetic import piperlite_voice
from tools import cli, require, require_emulator

# An engine whose costs are known: an id is one frame, and a second of audio is 100 frames.
TOY_HEADER = """
#include <stddef.h>
#include <stdint.h>
#define TOY_ARENA_BYTES 64
#define TOY_MAX_TOKENS 207
#define TOY_FRAME_SAMPLES 256
typedef struct { int left, done; } toy_t;
toy_t *toy_init(void *arena, size_t bytes);
int toy_begin(toy_t *toy, const uint8_t *ids, size_t count, const void *options);
int toy_read(toy_t *toy, int16_t *pcm, size_t capacity);
const char *toy_kernels(const toy_t *toy);
"""
TOY_SOURCE = r"""
#include "toy.h"
#include <string.h>
#ifdef TOY_TRACE
void toy_trace(int layer, const int16_t *columns, int32_t first, int32_t count);
#else
#define toy_trace(...)
#endif

const char toy_weights[5000] = {1};
char toy_static[12];

static void spend(uint32_t instructions) {
    uint32_t turns = instructions / 2;
#if defined(ON_HOST)
    (void)turns;
#elif defined(__arm__)
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(turns)::"cc");
#else
    __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(turns));
#endif
}

toy_t *toy_init(void *arena, size_t bytes) { return arena; }
const char *toy_kernels(const toy_t *toy) { return "toy"; }

int toy_begin(toy_t *toy, const uint8_t *ids, size_t count, const void *options) {
    volatile char deep[600];
    deep[count] = deep[0] = 0;
    toy->left = (int)count, toy->done = 0;
    spend(100000 * count);
    toy_trace(0, 0, 0, (int32_t)count);
    return deep[0];
}

int toy_read(toy_t *toy, int16_t *pcm, size_t capacity) {
    if (!toy->left) return 0;
    if (toy->done % 5 == 0) {
        spend(2000000);
        toy_trace(1, 0, toy->done, 5);
    }
    memset(pcm, toy->done++ + FLAW, 512);
    spend(200000);
    toy_trace(2, 0, 0, 1);
    toy->left--;
    return 256;
}
"""
TOY_LAYERS = [
    {
        "name": "lengths",
        "stage": "duration",
        "kind": "dense",
        "macs": 0,
        "weight_bytes": 850,
        "block": 0,
    },
    {
        "name": "body",
        "stage": "frame",
        "kind": "dense",
        "macs": 350_000,
        "weight_bytes": 1000,
        "block": 2,
    },
    {
        "name": "sound",
        "stage": "synthesis",
        "kind": "spectrum",
        "macs": 0,
        "weight_bytes": 0,
        "block": 0,
    },
]


def toy_build(folder, target, flaw="0"):
    files = {"src/toy.h": TOY_HEADER, "src/toy.c": TOY_SOURCE.replace("FLAW", flaw)}
    manifest = Manifest(
        *("0", "0" * 16, target, "toy", "toy", "", "MIT", voice_config("starter")),
        sample_rate=25_600,
        max_tokens=207,
        arena_bytes=64,
        weight_bytes=5000,
        program={"layers": TOY_LAYERS},
        estimates={},
    )
    return write_build(folder, manifest, {name: text.encode() for name, text in files.items()})


def toy_checksum(frames):
    return zlib.crc32(b"".join(bytes([frame]) * 512 for frame in range(frames)))


def require_default_compiler(target):
    core = find_target(target).core
    require_emulator(core, core.compilers[-1].name)


def test_the_utterances(tmp_path):
    manifest = toy_build(tmp_path, "host").manifest
    inputs = choose_inputs(manifest, ["short", "usual", "long"])
    assert [len(ids) for ids in inputs.values()] == [8, 85, 207]
    cut = choose_inputs(replace(manifest, max_tokens=20), ["usual"])["usual"]
    assert cut == (*inputs["usual"][:19], inputs["usual"][-1])


def test_a_language_with_no_lexicon_is_measured_on_english(tmp_path):
    manifest = toy_build(tmp_path, "host").manifest
    german, english = (
        choose_inputs(replace(manifest, voice_config=voice.config), ["usual"])
        for voice in (piperlite_voice(language="de", espeak_voice="de"), piperlite_voice())
    )
    assert german == english


@pytest.mark.emulator
@pytest.mark.parametrize("target", ["cortex-m4", "esp32", "esp32c3"])
def test_known_costs_are_found(tmp_path, target):
    require_default_compiler(target)
    result = bench(toy_build(tmp_path, target), utterances=["short", "usual"])
    cost, memory = result.utterances["usual"], result.memory

    def near(value):
        return pytest.approx(value, rel=0.003)

    assert (result.method, result.unit, result.kernels) == ("emulated", "instructions", "toy")
    assert (cost.inputs, cost.samples, cost.checksum) == (85, 85 * 256, toy_checksum(85))
    assert cost.per_second == near(70e6)
    assert cost.stages == {"duration": near(10e6), "frame": near(40e6), "synthesis": near(20e6)}
    assert sum(cost.stages.values()) == pytest.approx(cost.per_second, rel=0.0002)
    assert cost.kinds == {"dense": near(50e6), "spectrum": near(20e6)}
    assert (cost.first_sample, cost.longest_read) == (near(10.7e6), near(2.2e6))
    assert cost.per_mac == near(2)
    assert cost.weight_bytes_per_second == 1000 + 20 * 3 * 1000
    assert 600 <= memory.stack < 700
    assert (memory.statics, memory.ram) == (12, 64 + 12 + memory.stack)
    assert 5000 <= memory.constants < 5020 < memory.flash < 5500


@pytest.mark.emulator
def test_samples_unlike_the_hosts_are_an_error(tmp_path):
    require_default_compiler("cortex-m4")
    build = toy_build(tmp_path, "cortex-m4", flaw="(sizeof(void *) == 4 && toy->left == 1)")
    with pytest.raises(McuGenError, match=f"short utterance differ.*{toy_checksum(8):08x} on the"):
        bench(build, utterances=["short"])


@pytest.mark.emulator
def test_the_command_prints_tables_and_json(tmp_path):
    require_default_compiler("cortex-m4")
    toy_build(tmp_path, "cortex-m4")
    arguments = ["bench", str(tmp_path), "--utterance", "usual"]
    text = cli(*arguments, "--profile").stdout
    rows = {" ".join(line.split()[:-1]): line.split()[-1] for line in text.splitlines() if line}
    assert "emulated: toy kernels, compiled by gcc" in text
    assert float(rows["M instructions per audio second"]) == pytest.approx(70, abs=0.1)
    assert float(rows["toy_read"]) == pytest.approx(60, abs=0.1)
    assert "measure" not in rows

    options = ["--json", "--compiler", "zig", "--optimise", "-Os"]
    result = json.loads(cli(*arguments, *options).stdout)
    assert result["compiler"].startswith("zig") and result["compiler"].endswith("-Os")
    assert result["utterances"]["usual"]["checksum"] == toy_checksum(85)


def test_the_host_is_timed(tmp_path):
    result = bench(toy_build(tmp_path, "host").path)
    cost = result.utterances["long"]
    assert (result.method, result.unit, result.memory) == ("measured", "nanoseconds", None)
    assert cost.checksum == toy_checksum(207)
    assert cost.times_real_time == pytest.approx(1e9 / cost.per_second, rel=0.01)


@pytest.mark.parametrize(
    ("target", "choices", "message"),
    [
        ("host", {"optimise": "fast"}, "no level 'fast'"),
        ("host", {"compiler": "gcc"}, "CC chooses"),
        ("host", {"utterances": ["huge"]}, "short, usual, long"),
        ("host", {"utterances": ["text"]}, "reads no text"),
        ("esp32", {"compiler": "zig"}, "Use clang"),
        ("esp32", {"port": "auto", "profile": True}, "With --port"),
    ],
)
def test_bad_choices(tmp_path, target, choices, message):
    with pytest.raises(McuGenError, match=message):
        bench(toy_build(tmp_path, target), **choices)


@pytest.fixture(scope="module")
def starter_on_m4(starter_build):
    require_default_compiler("cortex-m4")
    build = starter_build("cortex-m4")
    return build, bench(build, utterances=["short", "usual"])


@pytest.mark.emulator
def test_the_real_engines_layers_add_up(starter_on_m4):
    build, result = starter_on_m4
    cost = result.utterances["short"]
    audio = Engine(build).speak(choose_inputs(build.manifest, ["short"])["short"])
    assert cost.checksum == zlib.crc32(audio)
    assert sum(cost.stages.values()) == pytest.approx(cost.per_second, rel=0.02)
    assert all(layer.per_second for layer in cost.layers)
    assert result.memory.statics == 0


@pytest.mark.emulator
def test_no_call_is_long_for_a_caller_that_steps(starter_on_m4):
    for cost in starter_on_m4[1].utterances.values():
        assert 40_000 < cost.longest_call <= 64_000
        assert cost.per_second < cost.stepped_per_second <= 1.02 * cost.per_second


@pytest.mark.emulator
def test_a_board_reports_its_own_count(starter_on_m4):
    build, result = starter_on_m4
    with emulated_port(build) as port:
        board = bench(build, port=port, utterances=["short"])
    own, counted = board.utterances["short"], result.utterances["short"]
    assert (board.method, board.unit) == ("emulated", "instructions")
    assert own.checksum == counted.checksum
    assert own.per_second == pytest.approx(counted.per_second, rel=0.3)  # zig against GCC


@pytest.mark.emulator
def test_a_vocoder_gets_mel_frames(family_build):
    require_default_compiler("cortex-m7")
    build = family_build("vocos", "cortex-m7")
    cost = bench(build, utterances=["short"]).utterances["short"]
    assert cost.samples == pytest.approx(24 * 256, abs=256)
    assert cost.checksum != zlib.crc32(bytes(2 * cost.samples))
    assert cost.longest_call <= 64_000


@pytest.mark.emulator
def test_the_engines_stack_is_bounded(starter_on_m4, tmp_path):
    build, result = starter_on_m4
    require(OBJDUMP)
    api = re.findall(r"^\w.*\b(tts_\w+)\(", (build.src / "tts.h").read_text(), re.MULTILINE)
    caller = tmp_path / "main.c"
    keep = f"void *volatile api[] = {{{', '.join(api)}}};"
    caller.write_text(f'#include "tts.h"\n{keep}\nint main(void) {{ return !api[0]; }}')
    sources = [*build.sources, caller]
    image = link_image(cores.M4, sources, tmp_path / "a.elf", compiler="gcc", includes=[build.src])
    assert result.memory.stack <= stack_bound(image, api) <= STACK_BYTES
