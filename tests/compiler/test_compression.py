"""`--flash`: the bound holds, the marks can fail, and packed weights give the same on any core."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from cffi import FFI
from numpy.testing import assert_allclose

import awkward
import mcu_gen
import synthetic
from mcu_gen.compiler.adapting import FINE
from mcu_gen.compiler.bit_packing import BAND_ROWS, PACKED_BITS, pack_bits
from mcu_gen.compiler.compressed_weights import FILE, store_weights, with_stored_weights
from mcu_gen.compiler.compression import Compressor, original_of
from mcu_gen.compiler.difference import missed_marks
from mcu_gen.compiler.mel_error import mel_errors, mel_powers, mel_probe
from mcu_gen.compiler.model import Compiler
from mcu_gen.compiler.refitting import refit
from mcu_gen.compiler.rewrites import Split
from mcu_gen.graph import reference
from mcu_gen.graph.accuracy import audible_frame_snrs, snr_probe
from mcu_gen.graph.families import build_graph
from mcu_gen.graph.ops import Dense
from mcu_gen.resources import FIRMWARE
from mcu_gen.toolchains import programs
from mcu_gen.verification.host import check_sentences
from mcu_gen.verification.page import write_page
from short_corpus import shorten_corpus
from tools import HELLO

TINY = {
    "dim": 14,
    "blocks": 1,
    "duration": {"depth": 1},
    "acoustic": {"token_depth": 1, "depth": 1},
}


@pytest.fixture(scope="module")
def starter():
    """Its graph, and the original to compare changed graphs with."""
    voice = mcu_gen.load_voice("starter")
    return build_graph(voice), original_of(voice, None, check_sentences(voice.config, [])[:4])


def rounded_plainly(graph, bits):
    def rounded(weight):
        step = np.abs(weight).max(axis=(1, 2), keepdims=True) / (2 ** (bits - 1) - 1) + 1e-30
        return np.rint(weight / step) * step

    layers = (op for op in graph if isinstance(op, Dense))
    return graph.with_changes({op: {"weight": rounded(op.weight)} for op in layers})


def with_bias(graph, stage, added):
    op = graph.outputs[stage][0]
    return graph.with_changes({op: {"bias": op.bias + added}})


def test_the_starter_in_235000_bytes(starter_build, tmp_path):
    build = starter_build("cortex-m4", flash=235_000)
    manifest, report = build.manifest, mcu_gen.verify(build, emulate=True)
    assert 230_000 < manifest.estimates["flash_bytes"] <= 235_000
    assert manifest.arena_bytes + manifest.estimates["stack_bytes"] <= 32 * 1024
    assert report.passed
    assert report.board.instructions_per_second <= 30e6
    assert report.difference == manifest.compression["difference"]
    assert 0.3 < report.difference["mel_error_db"] < 0.55
    write_page(build, report, tmp_path / "page.html")
    assert "The voice is compressed" in (tmp_path / "page.html").read_text("utf-8")


def test_a_changed_compressed_voice_is_not_trusted(starter_build, copy_build):
    build = copy_build(starter_build("cortex-m4", flash=235_000))
    (build.path / FILE).write_bytes((build.path / FILE).read_bytes()[:-1] + b"\x01")
    with pytest.raises(mcu_gen.McuGenError, match="missing or changed"):
        mcu_gen.verify(build)


def test_verify_applies_the_marks(starter_build, monkeypatch):
    build = starter_build("cortex-m4", flash=235_000)
    monkeypatch.setattr("mcu_gen.compiler.difference.MEL_ERROR", 0.2)
    assert "The mel error is" in " ".join(mcu_gen.verify(build).failures)


def test_a_voice_that_fits_stays_exact(small_build):
    exact = small_build("cortex-m4").manifest
    bounded = small_build("cortex-m4", flash=exact.estimates["flash_bytes"]).manifest
    assert bounded.compression is None
    assert bounded.checksums == exact.checksums


def test_the_smallest_size_builds_and_a_refusal_names_it(tmp_path, monkeypatch):
    shorten_corpus(monkeypatch)
    voice = synthetic.nano_voice(1, **TINY)
    smallest = mcu_gen.inspect(voice, smallest=True).smallest_flash["esp32"]
    advice = f"short. The smallest that passes is --flash {smallest}. A lower --rate takes less.$"
    with pytest.raises(mcu_gen.McuGenError, match=advice):
        mcu_gen.build("esp32", voice, tmp_path, flash="30K")
    build = mcu_gen.build("esp32", voice, tmp_path, flash=smallest)
    assert build.manifest.estimates["flash_bytes"] == smallest
    assert build.manifest.compression["bits_a_weight"] < 6
    assert mcu_gen.verify(build, emulate=True).passed


def test_a_compressed_voice_starts_with_shared_tables_and_then_gets_finer_ones(monkeypatch):
    shorten_corpus(monkeypatch)
    voice = synthetic.nano_voice(1, **TINY)
    compiler = Compiler(voice)
    compiler.adapted = replace(compiler.adapted, precision=FINE)
    compressor = Compressor(compiler, original_of(voice, None, check_sentences(voice.config, [])))
    models = compressor.models(size_of=lambda _: 0, limit=1)
    assert ["biases are int32" in str(m.adaptations) for m in models] == [False, False, True]


def test_a_refitted_layer_keeps_its_bits_however_coarse_its_multipliers(monkeypatch):
    shorten_corpus(monkeypatch)
    voice, name = synthetic.nano_voice(3, **TINY), "decoder.blocks.0.pwconv1"
    voice.tensors[f"{name}.weight"][0] *= 2**12
    voice.tensors[f"{name}.bias"][0] = -1e6
    compiler = Compiler(voice)
    adapted = compiler.adapted
    bits = {op: 8 for op in adapted.graph if isinstance(op, Dense)}
    model = compiler.model(
        adapted, refit(adapted.graph, adapted.formats, bits, compiler.stimuli, {})
    )
    assert model.widened == []
    assert f"{name}: coarse constants" in str(model.adaptations)


@pytest.mark.parametrize(
    ("change", "missed"),
    [
        (lambda graph: graph, None),
        (lambda graph: rounded_plainly(graph, 3), "median frame SNR"),
        (lambda graph: rounded_plainly(graph, 6), "The mel error"),
        (lambda graph: with_bias(graph, "wave", np.log(10) / 20), "The mel error"),
        (lambda graph: with_bias(graph, "wave", np.log(10) / 16), "One sentence has a mel error"),
        (lambda graph: with_bias(graph, "duration", 0.05), "Durations are off"),
    ],
    ids=["none", "3 bits", "plain 6 bits", "1 dB louder", "1.25 dB louder", "5% slower"],
)
def test_the_marks_fail(starter, change, missed):
    graph, original = starter
    found = " ".join(missed_marks(original.difference(change(graph))))
    assert missed in found if missed else not found


def test_later_layers_make_up_for_an_earlier_one():
    compiler = Compiler(synthetic.nano_voice(4))
    graph, formats = compiler.adapted.graph, compiler.adapted.formats
    layers = [op for op in graph.stage("duration") if isinstance(op, Dense)]
    ids = compiler.stimuli[3].ids

    def error(bits):
        rounded = refit(graph, formats, bits, compiler.stimuli, {}).items()
        changed = graph.with_changes({o: {"weight": r.weight, "bias": r.bias} for o, r in rounded})
        return np.std(
            reference.exact_durations(changed, ids) - reference.exact_durations(graph, ids)
        )

    assert error(dict.fromkeys(layers, 16) | {layers[0]: 3}) < 0.9 * error({layers[0]: 3})


def test_probes_predict_the_mel_error_and_the_frame_snr(starter):
    samples, rng = reference.speak(starter[0], HELLO), np.random.default_rng(0)
    change = 1e-3 * np.roll(samples, 3) * rng.normal(size=len(samples))
    mels = (mel_powers(each, 24000, 256) for each in (samples, samples + change))
    snrs = audible_frame_snrs(samples, samples + change)
    for probe, power in (
        (partial(mel_probe, samples, 24000), np.mean(mel_errors(*mels) ** 2)),
        (partial(snr_probe, samples), np.mean(10 ** (-snrs / 10))),
    ):
        predicted = np.mean([(probe(256, rng) @ change) ** 2 for _ in range(100)])
        assert predicted == pytest.approx(power, rel=0.3)


def test_split_blocks_are_stored_whole():
    changes = [awkward.always_on(f"decoder.blocks.{n}", 3000, read=0.03 * n) for n in (0, 1)]
    compiler = Compiler(awkward.changed(synthetic.nano_voice(2), *changes))
    model, rewrites = next(compiler.models()), compiler.adapted.rewrites
    assert {each.drops for each in rewrites if isinstance(each, Split)} == {False, True}
    stored = with_stored_weights(compiler.graph, store_weights(model.stages, rewrites))
    stimulus = replace(compiler.stimuli[0], noise=None)
    expected, actual = (reference.synthesize(g, stimulus) for g in (compiler.graph, stored))
    assert_allclose(actual, expected, atol=1e-3 * np.abs(expected).max())


def test_the_last_bits_of_a_fit_do_not_reach_the_stored_voice(monkeypatch):
    shorten_corpus(monkeypatch)
    stages = Compiler(synthetic.nano_voice(1, on_grid=False, **TINY)).sketch().stages

    def nudged(layer):
        old, factor = layer.rounded, 1 + 3e-11  # about what another BLAS kernel does
        new = old and replace(old, steps=old.steps * factor, bias=old.bias * factor)
        return replace(layer, rounded=new)

    others = {name: list(map(nudged, layers)) for name, layers in stages.items()}
    assert store_weights(others, []) == store_weights(stages, [])


def test_the_c_unpacks_any_rows_of_any_band(tmp_path):
    header = f"#include <stdint.h>\n#include <string.h>\n#define TTS_BAND_ROWS {BAND_ROWS}\n"
    (tmp_path / "tts_engine.h").write_text(header + "#define TTS_NOT_UNROLLED\n")
    source, library = FIRMWARE / "runtime/packed/tts_unpack.c", tmp_path / "unpack.so"
    programs.run([programs.find("gcc"), "-shared", "-fPIC", f"-I{tmp_path}", source, "-o", library])
    ffi = FFI()
    ffi.cdef("int8_t *tts_unpack(void *, void *, uint32_t, uint32_t, uint32_t);")
    unpack, rng, depth = ffi.dlopen(str(library)).tts_unpack, np.random.default_rng(0), 22

    dropped = 8 - np.repeat(PACKED_BITS, BAND_ROWS)[:-6, None]
    weights = rng.integers(-128, 128, (len(dropped), depth)) >> dropped << dropped
    words = pack_bits(weights.ravel(), depth, PACKED_BITS).astype(np.uint32)
    assert words.nbytes < np.sum(8 - dropped) * depth / 8 + 64
    for row in range(0, len(weights), 2):
        rows = min(int(rng.integers(1, 20)), BAND_ROWS - row % BAND_ROWS, len(weights) - row)
        buffer = np.full(rows * depth + 64 + 4, 77, np.int8)
        first = unpack(ffi.from_buffer(buffer), ffi.from_buffer(words), row, rows, depth)
        assert ffi.unpack(first, rows * depth) == weights[row : row + rows].ravel().tolist()
        assert buffer[-4:].tolist() == [77] * 4
