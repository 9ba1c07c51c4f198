"""A bad or unsupported voice gets one error that names the cause."""

import os
import struct
import tracemalloc

import numpy as np
import pytest
import safetensors.numpy

import synthetic
from mcu_gen import McuGenError
from mcu_gen.voices import load_voice
from synthetic import edit_json

pytestmark = pytest.mark.filterwarnings("error")

NANO, PIPERLITE, VOCOS = (
    synthetic.nano_voice(),
    synthetic.piperlite_voice(),
    synthetic.vocos_voice(),
)
FORMS = {
    "gguf": (synthetic.save_gguf, NANO),
    "piperlite gguf": (synthetic.save_gguf, PIPERLITE),
    "nano": (synthetic.save_package, NANO),
    "piperlite": (synthetic.save_package, PIPERLITE),
    "vocoder": (synthetic.save_vocoder, VOCOS),
    "stored": (synthetic.save, NANO),
}
WEIGHTS = [
    ("gguf", "nano-0-f32.gguf"),
    ("nano", "model_q8.bin"),
    ("piperlite", "weights.fp16.bin"),
    ("vocoder", "vocoder.safetensors"),
    ("stored", "weights.safetensors"),
]
DESCRIPTIONS = {
    "gguf": "config.json",
    "piperlite gguf": "config.json",
    "nano": "meta.json",
    "piperlite": "manifest.json",
    "vocoder": "config.json",
    "stored": "voice.json",
}
HTML = b"\n<!DOCTYPE html>\n<html><title>Hugging Face</title></html>"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:9e9f\nsize 1197376\n"
DECODER = "components.decoder.config"


def write(form, folder):
    save, voice = FORMS[form]
    return save(voice, folder)


def refusal(spec):
    with pytest.raises(McuGenError) as caught:
        load_voice(spec)
    message = str(caught.value)
    assert message.startswith(f"Cannot load the voice {spec}: ")
    assert "\n" not in message
    return message.removeprefix(f"Cannot load the voice {spec}: ")


@pytest.mark.parametrize(("form", "file"), [*WEIGHTS, *DESCRIPTIONS.items()])
def test_what_a_failed_download_leaves(form, file, tmp_path):
    spec = write(form, tmp_path)
    whole = (tmp_path / file).read_bytes()
    cut = "not valid JSON" if file.endswith(".json") else "cut off"
    if form == "piperlite" and cut == "cut off":
        edit_json(tmp_path / "manifest.json", {"weights_size_bytes": len(whole)})
    leftovers = {HTML: "web page", POINTER: "LFS pointer", b"": "empty"}
    for data, cause in (leftovers | {whole[:size]: cut for size in (20, 300, -40)}).items():
        if data != whole:
            (tmp_path / file).write_bytes(data)
            assert cause in refusal(spec)


@pytest.mark.parametrize(
    ("form", "file", "cause"),
    [
        ("nano", "front_q8.bin", "SHA-256"),
        ("piperlite", "weights.fp16.bin", "SHA-256"),
        ("stored", "weights.safetensors", "has changed"),
    ],
)
def test_one_flipped_bit(form, file, cause, tmp_path):
    spec = write(form, tmp_path)
    data = bytearray((tmp_path / file).read_bytes())
    data[-4] ^= 1
    (tmp_path / file).write_bytes(data)
    assert cause in refusal(spec)


@pytest.mark.parametrize(
    ("form", "file"),
    [
        ("piperlite gguf", "config.json"),
        ("nano", "nano_q8_meta.h"),
        ("nano", "front_q8.bin"),
        ("piperlite", "piper-phoneme-config.json"),
        ("vocoder", "config.json"),
    ],
)
def test_a_missing_file_is_named(form, file, tmp_path):
    spec = write(form, tmp_path)
    (tmp_path / file).unlink()
    assert file in refusal(spec)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30])
@pytest.mark.parametrize("save", [synthetic.save_gguf, synthetic.save_package, synthetic.save])
def test_weights_that_are_not_numbers(save, value, tmp_path):
    voice = synthetic.nano_voice()
    voice.tensors["decoder.blocks.1.gamma"][3] = value
    assert "'decoder.blocks.1.gamma' holds NaN, infinity" in refusal(save(voice, tmp_path))


@pytest.mark.parametrize(
    ("name", "tensor", "cause"),
    [
        ("decoder.norm.bias", None, "lacks the tensor 'decoder.norm.bias'"),
        ("decoder.norm.alpha", np.ones(22, "f4"), "no place for the tensor 'decoder.norm.alpha'"),
        ("decoder.head.weight", np.ones((22, 1026), "f4"), "shape [22, 1026], not [1026, 22]"),
        ("decoder.norm.bias", np.ones(22, "i1"), "stored as I8"),
    ],
)
def test_wrong_tensors(name, tensor, cause, tmp_path):
    tensors = {k: v for k, v in (NANO.tensors | {name: tensor}).items() if v is not None}
    assert cause in refusal(synthetic.write_gguf(write("gguf", tmp_path), tensors))


@pytest.mark.parametrize(
    ("form", "place", "value", "cause"),
    [
        ("gguf", "dim", "22", "dim is '22', but mcu-gen needs a whole number from 1 to 4096"),
        ("gguf", "dim", True, "dim is True"),
        ("gguf", "dim", None, "dim is missing"),
        ("gguf", "dim", 23, "belong to the same voice"),
        ("gguf", "blocks", 10**9, "from 1 to 32"),
        ("gguf", "duration", [], "duration is [], but mcu-gen needs an object"),
        ("gguf", "duration.hidden", 4096, "over the limit of 50,000,000"),
        ("gguf", "duration.max_tokens", 2048, "duration.max_tokens is 2048"),
        ("gguf", "duration.max_duration", 256, "to 255"),
        ("gguf", "vocab_size", 257, "to 256"),
        ("gguf", "vocab_size", 61, "from 62"),
        ("gguf", "dw_kernel", 6, "an odd number"),
        ("gguf", "n_fft", 512, "n_fft is 512, but mcu-gen needs 1024"),
        ("gguf", "hop_length", 128, "needs 256"),
        ("gguf", "architecture", "llama", "needs 'sanotts'"),
        ("gguf", "graph", "dsp", "graph is 'dsp'"),
        ("gguf", "front_regions", [{"tensor": "x", "offset": 0}], "first-draft"),
        ("piperlite gguf", "duration_length_scale", float("nan"), "a number from"),
        ("piperlite gguf", "phoneme_id_map.a", 256, "phoneme_id_map.a is 256"),
        ("piperlite gguf", "phoneme_id_map.^", 5, "phoneme_id_map.^ is 5"),
        ("piperlite gguf", "phoneme_id_map.ab", 5, "one character each"),
        ("piperlite gguf", "acoustic.adapter", {"mode": "film"}, "adapter.mode is 'film'"),
        ("nano", "dsp_decoder", "dsp_decoder.npz", '"heart-nano" of 104k parameters'),
        ("nano", "front_dims", {}, "browser form"),
        ("nano", "runtime", "other", "needs 'snt_nano'"),
        ("nano", "hop", 128, "hop is 128"),
        ("nano", "dec_bytes", 5, "dec_bytes is 5"),
        ("nano", "offsets_header_sha256", "0" * 64, "SHA-256"),
        ("nano", "frontend", {"vocabulary": {"a": 3}}, "frontend.vocabulary"),
        ("nano", "front", 7, "front is 7"),
        pytest.param("nano", "front", "x" * 256, "at most 255 characters", id="long name"),
        ("piperlite", "format", "roota.v2", "format is 'roota.v2'"),
        ("piperlite", "hop_length", 512, "hop_length is 512"),
        ("piperlite", "components.duration.config.architecture", "lstm", "'duration_conv'"),
        ("piperlite", "components.acoustic.config.architecture", "frame", "'token_context'"),
        ("piperlite", f"{DECODER}.variant", "dense", "decoder.variant is 'dense'"),
        ("piperlite", f"{DECODER}.activation", "snake", "activation is 'snake'"),
        ("piperlite", f"{DECODER}.res_layers", 2, "res_layers is 2"),
        ("piperlite", f"{DECODER}.pre_tanh_repair_channels", 8, "pre_tanh_repair_channels is 8"),
        ("piperlite", f"{DECODER}.channels", [8, 4], "four widths"),
        ("piperlite", f"{DECODER}.stage2_branches", [1, 1], "different branches"),
        ("piperlite", "components.decoder.tensors.0.shape", [10**6] * 2, "over the limit"),
        ("piperlite", "components.decoder.tensors.0.offset_bytes", 10**6, "inside the weights"),
        ("piperlite", "components.decoder.tensors.0.nbytes", 2, "tensors[0].nbytes is 2"),
        ("piperlite", "components.decoder.tensors.0.name", "pre.bias", "no other tensor"),
        ("piperlite", "components.decoder.tensors.0.sha256", "0" * 64, "'decoder.pre.weight'"),
        ("vocoder", "vocoder.band_limit_hz", 10900, "band-limited"),
        ("vocoder", "vocoder_streaming", {}, "band-limited"),
        ("vocoder", "vocoder.lookahead_frames", 7, "vocoder.lookahead_frames is 7"),
        ("vocoder", "vocoder.block_lookaheads", [1], "each of the 3 blocks"),
        ("vocoder", "vocoder.n_fft", 2048, "vocoder.n_fft is 2048"),
        ("stored", "config.activation", "relu", "has changed"),
    ],
)
def test_wrong_descriptions(form, place, value, cause, tmp_path):
    spec = write(form, tmp_path)
    edit_json(tmp_path / DESCRIPTIONS[form], {place: value})
    assert cause in refusal(spec)


def test_a_pruned_bank_with_the_teachers_scale(tmp_path):
    voice = synthetic.piperlite_voice(decoder={"stage0_branches": [0, 1]})
    folder = synthetic.save_package(voice, tmp_path)
    edit_json(folder / "manifest.json", {f"{DECODER}.res_bank_scale_mode": "teacher"})
    assert "res_bank_scale_mode is 'teacher'" in refusal(folder)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("NANO_CAUSAL 1", "defines NANO_CAUSAL, which mcu-gen does not know"),
        ("NANO_NORM_TYPE 2", "NANO_NORM_TYPE is 2, but mcu-gen needs 0 or 1"),
        ("NANO_ACT_TYPE (1)", "NANO_ACT_TYPE is '(1)'"),
        ("NANO_WEIGHT_FORMAT 2", "NANO_WEIGHT_FORMAT is 2"),
        ("NANO_FORMAT_VERSION 2", "NANO_FORMAT_VERSION is 2"),
        ("DOFF_HEAD_BIAS 16", "DOFF_HEAD_BIAS is 16"),
        ("NANO_BLOCKS 999999", "from 1 to 32"),
    ],
)
def test_wrong_headers(line, cause, tmp_path):
    header = write("nano", tmp_path) / "nano_q8_meta.h"
    header.write_text(f"{header.read_text()}#define {line}\n")
    assert cause in refusal(tmp_path)


@pytest.mark.parametrize(
    ("form", "key"),
    [
        ("nano", "front"),
        ("nano", "offsets_header"),
        ("piperlite", "weights_file"),
        ("piperlite", "frontend"),
    ],
)
def test_a_package_cannot_name_a_file_outside_it(form, key, tmp_path):
    (tmp_path / "outside").write_text("{}")
    folder = write(form, tmp_path / "voice")
    for name in ("../outside", "a/../../outside", "..\\outside", str(tmp_path / "outside"), "C:x"):
        value = {"included_config": name} if key == "frontend" else name
        edit_json(folder / DESCRIPTIONS[form], {key: value})
        assert "not inside its folder" in refusal(folder)


@pytest.mark.parametrize(
    ("tensor", "metadata", "cause"),
    [
        ("dec.embed.weight", {"kokopop.arch": "sanotts"}, "kokopop"),
        ("weights/front.dur_emb", {}, "first-draft"),
        ("token_embd.weight", {}, "another kind of model"),
        ("decoder.head.weight", {}, "lacks the tensor"),
        ("a", {"audiocpp.tensor_names": ["a", "b"]}, "header is damaged"),
        ("a", {"audiocpp.tensor_ranks": [1], "audiocpp.tensor_shapes": [5]}, "does not match"),
    ],
)
def test_other_ggufs(tensor, metadata, cause, tmp_path):
    path = synthetic.write_gguf(tmp_path / "v.gguf", {tensor: np.ones(4, "f4")}, metadata)
    assert cause in refusal(path)


def test_things_that_are_not_voices(tmp_path):
    assert "Did you mean heart-nano?" in refusal("heart_nano")
    assert "Names: starter, heart-nano, heart, amy" in refusal("nowhere/voice.gguf")
    assert "no such file" in refusal("")
    assert "has no GGUF" in refusal(tmp_path)
    (tmp_path / "a.gguf").write_bytes(b"PK\3\4")
    assert "does not start as a GGUF" in refusal(tmp_path / "a.gguf")
    safetensors.numpy.save_file({"other": np.ones(3, "f4")}, tmp_path / "model.safetensors")
    assert "holds 2 models" in refusal(tmp_path)
    (tmp_path / "config.json").write_text("{}")
    assert "not a Vocos vocoder" in refusal(tmp_path / "model.safetensors")
    (tmp_path / "meta.json").write_text("[" * 100_000)
    assert "not valid JSON" in refusal(tmp_path)


def gguf_header(tensors, keys, body):
    return struct.pack("<4sIQQ", b"GGUF", 3, tensors, keys) + body


def tensor_info(name, *sizes):
    return struct.pack(f"<Q{len(name)}sI{len(sizes)}QIQ", len(name), name, len(sizes), *sizes, 0, 0)


def array(item_type, count):
    return struct.pack("<QsIIQ", 1, b"k", 9, item_type, count)


OVERLAPPING = b"".join(tensor_info(b"decoder.%d" % index, 10**6) for index in range(500))


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (gguf_header(1, 0, tensor_info(b"decoder.a", 2**20, 2**20)), "cut off or damaged"),
        (gguf_header(1, 0, tensor_info(b"decoder.a", 2**32, 2**32)), "damaged"),
        (gguf_header(500, 0, OVERLAPPING), "claims 500,000,000 parameters"),
        (gguf_header(2**60, 0, b""), "header is over the limit"),
        (gguf_header(0, 1, array(0, 2**60)), "cut off or damaged"),
        (gguf_header(0, 1, array(0, 39_000_000)), "header is over the limit"),
        (gguf_header(0, 1, array(8, 2**60)), "header is over the limit"),
        (gguf_header(0, 1, array(9, 1) + struct.pack("<IQ", 9, 1) * 5000), "damaged"),
    ],
    ids=["huge", "wrapping", "overlapping", "tensors", "bytes", "header", "strings", "nested"],
)
def test_a_gguf_that_claims_too_much(header, cause, tmp_path):
    path = tmp_path / "v.gguf"
    path.write_bytes(header)
    os.truncate(path, 40_000_000)
    tracemalloc.start()
    try:
        assert cause in refusal(path)
        assert tracemalloc.get_traced_memory()[1] < 64 << 20
    finally:
        tracemalloc.stop()


def test_a_description_over_the_limit(tmp_path):
    os.truncate(write("nano", tmp_path) / "meta.json", 5 << 20)
    assert "over the limit of 4 MiB" in refusal(tmp_path)
