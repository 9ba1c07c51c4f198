"""Seeded voices of any size that behave like trained ones, and writers for every file format.

Keyword arguments replace keys of the canonical config. A nested one replaces only the keys that
it names, as in `nano_voice(1, dim=20, duration={"hidden": 9})`.
"""

import functools
import hashlib
import json
import math
import operator
from pathlib import Path

import gguf
import numpy as np
import safetensors.numpy

from mcu_gen.voices import Voice, load_voice, voice_files
from mcu_gen.voices.configs import canonical_config
from mcu_gen.voices.fields import Fields
from mcu_gen.voices.nano_layout import Layout
from mcu_gen.voices.shapes import checked_tensors, expected_shapes
from mcu_gen.voices.vocos import RENAMED, analysis_tensors

_SPECTRAL = {"sample_rate": 24000, "hop_length": 256, "n_fft": 1024, "mels": 100}
_NANO = {
    "graph": "nano",
    **_SPECTRAL,
    "vocab_size": 62,
    "dim": 22,
    "blocks": 2,
    "pw_hidden": 45,
    "noise_channels": 4,
    "dw_kernel": 7,
    "embed_kernel": 7,
    "duration": {"hidden": 10, "depth": 2, "max_tokens": 207, "max_duration": 80},
    "acoustic": {"hidden": 13, "token_depth": 2, "depth": 2},
}
_SYMBOLS = (
    "_^$ !'(),-.:;?abcdefhijklmnopqrstuvwxyzæçðøħŋœǀǁǂǃɐɑɒɓɔɕɖɗɘəɚɛɜɞɟɠɡɢɣɤɥɦɧɨɪɫɬɭɮɯ"
    "ɰɱɲɳɴɵɶɸɹɺɻɽɾʀʁʂʃʄʈʉʊʋʌʍʎʏʐʑʒʔʕʘʙʛʜʝʟʡʢʲˈˌːˑ˞βθχᵻⱱ"
)
_PIPERLITE = {
    "graph": "piperlite",
    "language": "en",
    "espeak_voice": "en-us",
    "sample_rate": 22050,
    "duration_length_scale": 1.08,
    "duration": {
        "vocab_size": 123,
        "hidden": 10,
        "depth": 2,
        "max_tokens": 265,
        "max_duration": 80,
    },
    "acoustic": {"vocab_size": 127, "hidden": 13, "token_depth": 2, "depth": 2, "out_channels": 14},
    "decoder": {"channels": [18, 11, 7, 5]},
    "phoneme_id_map": {symbol: index for index, symbol in enumerate(_SYMBOLS)},
}
_VOCOS = {"graph": "vocos", **_SPECTRAL, "dim": 22, "blocks": 3, "pw_hidden": 45}

POST_FILTER = {"post_filter_channels": 4, "post_filter_layers": 2, "post_filter_scale": 0.1}
ADAPTER = {"mode": "depthwise_lowrank", "kernel": 5, "rank": 6}

# Typical of the natural-log mel of speech.
_MEL_MEAN, _MEL_SPREAD = -2.0, 2.0


def nano_voice(seed=0, on_grid=True, **config):
    """A nano voice. `on_grid` rounds its dense weights as upstream's int8 export does."""
    voice = _voice(seed, _NANO, config)
    return put_on_grid(voice) if on_grid else voice


def put_on_grid(voice):
    """Round a nano voice's dense weights to int8, in place."""
    for name, place in Layout(voice.config, float_rows=False).tensors.items():
        if place.row_length:
            codes, scales = _int8_rows(voice.tensors[name])
            voice.tensors[name] = (codes * scales[:, None]).reshape(place.shape)
    return voice


def piperlite_voice(seed=0, **config):
    """A piperlite voice; try `decoder=POST_FILTER` and `acoustic={"adapter": ADAPTER}`."""
    voice = _voice(seed, _PIPERLITE, config)
    for name, tensor in voice.tensors.items():
        voice.tensors[name] = tensor.astype(np.float16).astype(np.float32)
    return voice


def vocos_voice(seed=0, **config):
    """A vocoder, by default with uneven lookaheads that include both extremes."""
    convolutions = config.get("blocks", _VOCOS["blocks"]) + 1
    lookaheads = np.resize([2, 0, 6, 1, 3, 5, 4], convolutions).tolist()
    return _voice(seed, {**_VOCOS, "lookaheads": lookaheads}, config)


def starter_as_vocoder():
    """The starter's decoder as a vocoder, without its noise input or its two dead bins.

    The starter takes its pitch phase from that noise, so this sounds rough; its weights and the
    ranges of its activations are those of a trained model.
    """
    starter = load_voice("starter")
    lookaheads = [3] * (starter.config["blocks"] + 1)
    config = _config({**starter.config, "graph": "vocos", "lookaheads": lookaheads}, {})
    source = starter.tensors | _fixed_tensors(config)
    tensors = {name: source[name].copy() for name in expected_shapes(config)}
    tensors["decoder.embed.bias"] += source["decoder.noise_adapter.bias"]
    tensors["decoder.head.weight"][[0, 512]] = 0
    tensors["decoder.head.bias"][[0, 512]] = -12
    return Voice("starter-vocoder", "MIT", config, tensors)


def _config(defaults, changes):
    merged = dict(defaults)
    for key, value in changes.items():
        nested = key in ("duration", "acoustic", "decoder")
        merged[key] = defaults[key] | value if nested else value
    config = canonical_config(Fields(merged, "the test's config"))
    assert changes.keys() <= config.keys(), "misspelt key"
    return config


def _voice(seed, defaults, changes):
    config = _config(defaults, changes)
    rng = np.random.default_rng(seed)
    tensors = {name: _draw(rng, name, shape) for name, shape in expected_shapes(config).items()}
    if config["graph"] != "vocos":
        _shape_durations(tensors)
    if config["graph"] == "piperlite":
        _shape_waveform(tensors)
    else:
        _shape_spectrum(rng, tensors, config)
    tensors = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
    name = f"{config['graph']}-{seed}"
    return Voice(name, "MIT", config, checked_tensors(config, tensors))


def _draw(rng, name, shape):
    """Values that keep a layer's output about as large as its input."""
    kind = name.rpartition(".")[2]
    if kind == "bias":
        return rng.normal(0, 0.1, shape)
    if kind in ("scale", "gamma") and "adapter" not in name:
        return rng.uniform(0.2, 0.6, shape)
    if len(shape) == 1:
        return rng.uniform(0.7, 1.3, shape)
    if "embedding" in name:
        return rng.normal(0, 1, shape)
    # Two taps of a transposed convolution reach each output.
    inputs = 2 * shape[0] if name.startswith("decoder.up") else math.prod(shape[1:])
    gain = 0.5 if name.endswith("conv2.weight") and "pwconv" not in name else 1
    return rng.normal(0, gain / math.sqrt(inputs), shape)


def _unit_rows(weight):
    """Rows of zero mean and unit length, so that a narrow layer's level does not hang on luck."""
    rows = weight.reshape(len(weight), -1)
    rows = rows - rows.mean(axis=1, keepdims=True) * (rows.shape[1] > 1)
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).reshape(weight.shape)


def _shape_durations(tensors):
    tensors["duration.output.weight"] = 0.4 * _unit_rows(tensors["duration.output.weight"])
    tensors["duration.output.bias"][:] = math.log(5)


def _shape_waveform(tensors):
    tensors["decoder.post.weight"] = 0.25 * _unit_rows(tensors["decoder.post.weight"])
    tensors["decoder.post.bias"] *= 0.1


def _shape_spectrum(rng, tensors, config):
    if config["graph"] == "nano":
        tensors["acoustic.output.weight"] *= _MEL_SPREAD
        tensors["acoustic.output.bias"] += _MEL_MEAN
        tensors["decoder.noise_adapter.weight"] *= 0.5
    else:
        tensors |= _fixed_tensors(config)
    embed = tensors["decoder.embed.weight"]
    embed /= _MEL_SPREAD
    tensors["decoder.embed.bias"] -= _MEL_MEAN * embed.sum(axis=(1, 2))
    bins = config["n_fft"] // 2 + 1
    weight, bias = tensors["decoder.head.weight"], tensors["decoder.head.bias"]
    # Magnitudes move together from frame to frame and fall with frequency, as in speech.
    loudness = _unit_rows(rng.normal(size=(1, config["dim"])))
    weight[:bins] = 0.6 * weight[:bins] + 0.4 * loudness
    bias[:bins] += 1.8 - 1.3 * np.log1p(np.arange(bins) / 24)
    weight[bins:] *= rng.uniform(2, 7, (bins, 1))
    bias[bins:] = rng.uniform(-np.pi, np.pi, bins)


def _fixed_tensors(config):
    analysis = analysis_tensors(config)
    return analysis | {"decoder.window": analysis["analysis.window"].copy()}


def _int8_rows(weight):
    rows = weight.reshape(len(weight), -1)
    scales = np.abs(rows).max(axis=1) / np.float32(127)
    scales[scales == 0] = 1
    return np.rint(rows / scales[:, None]), scales


def save(voice, folder):
    """Write any voice so that `load_voice` of the returned path gives it back."""
    return _write(folder, voice_files(voice))


def save_package(voice, folder, int8=None):
    """Write upstream's package, which `sanotts` runs. Nano rows are int8 if that loses nothing."""
    if voice.config["graph"] == "piperlite":
        return _write(folder, _piperlite_package(voice))
    if int8 is None:
        int8 = _is_on_grid(voice)
    return _write(folder, _nano_package(voice, Layout(voice.config, float_rows=not int8)))


def save_gguf(voice, folder, metadata=None):
    """Write a nano or piperlite voice as published, a GGUF and config.json; return the GGUF."""
    config = {"architecture": "sanotts", "voice": voice.name, **voice.config}
    path = _write(folder, {"config.json": _json(config)}) / f"{voice.name}-f32.gguf"
    return write_gguf(path, voice.tensors, metadata)


def save_vocoder(voice, folder):
    """Write a vocoder as Sopro does, vocoder.safetensors and config.json."""
    weights = safetensors.numpy.save(sopro_tensors(voice))
    return _write(
        folder, {"vocoder.safetensors": weights, "config.json": _json(sopro_config(voice))}
    )


def sopro_tensors(voice):
    """A vocoder's tensors under their checkpoint names."""
    return {
        old + name.removeprefix(new): tensor
        for name, tensor in voice.tensors.items()
        for old, new in RENAMED.items()
        if name.startswith(new)
    }


def sopro_config(voice):
    """A vocoder's config as Sopro spells it."""
    config = voice.config
    same = ("sample_rate", "n_fft", "hop_length", "dim", "max_magnitude")
    return {
        "vocoder": {
            **{key: config[key] for key in same},
            "n_mels": config["mels"],
            "intermediate_dim": config["pw_hidden"],
            "num_layers": config["blocks"],
            "causal": True,
            "lookahead_frames": config["lookaheads"][0],
            "block_lookaheads": config["lookaheads"][1:],
        }
    }


def write_gguf(path, tensors, metadata=None, kind=None):
    """A GGUF of these tensors. A metadata value is a string, bytes or a list."""
    writer = gguf.GGUFWriter(path, "sanotts")
    for key, value in (metadata or {}).items():
        (writer.add_string if isinstance(value, str) else writer.add_array)(key, value)
    for name, tensor in tensors.items():
        writer.add_tensor(name, np.ascontiguousarray(tensor), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def edit_json(path, changes):
    """Replace values in a JSON file. A key is a path, such as "components.decoder.tensors.0"."""
    root = json.loads(path.read_bytes())
    for place, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in place.split("."))
        functools.reduce(operator.getitem, parents, root)[last] = value
    path.write_bytes(_json(root))


def _is_on_grid(voice):
    dense = Layout(voice.config, float_rows=False).tensors
    for name in (name for name, place in dense.items() if place.row_length):
        codes, scales = _int8_rows(voice.tensors[name])
        if not np.array_equal((codes * scales[:, None]).ravel(), voice.tensors[name].ravel()):
            return False
    return True


def _nano_package(voice, layout):
    blobs = {blob: bytearray(size) for blob, size in layout.blob_bytes.items()}

    def put(blob, offset, values):
        blobs[blob][offset : offset + values.nbytes] = values.tobytes()

    for name, place in layout.tensors.items():
        values = voice.tensors[name]
        if place.row_length:
            rows, scales = values.reshape(len(values), -1), np.ones(len(values), np.float32)
            if not layout.float_rows:
                codes, scales = _int8_rows(values)
                rows = codes.astype(np.int8)
            values = np.pad(rows, [(0, 0), (0, place.row_length - rows.shape[1])])
            put(place.blob, place.scale_offset, scales)
        put(place.blob, place.offset, values)
    suffix = "f32" if layout.float_rows else "q8"
    names = {"front": f"front_{suffix}.bin", "dec": f"model_{suffix}.bin"}
    meta = {
        "runtime": "snt_nano",
        "key": voice.name,
        "lineage": "generated",
        "weights": "f32" if layout.float_rows else "int8",
        "sample_rate": voice.config["sample_rate"],
        "vocab_size": voice.config["vocab_size"],
        **names,
        **{f"{blob}_sha256": hashlib.sha256(data).hexdigest() for blob, data in blobs.items()},
    }
    header = "".join(f"#define {name} {value}\n" for name, value in layout.defines().items())
    files = {names[blob]: bytes(data) for blob, data in blobs.items()}
    return files | {"meta.json": _json(meta), "nano_q8_meta.h": header.encode()}


def _piperlite_package(voice):
    config, blob = voice.config, bytearray()
    components = {
        "duration": {"config": {"architecture": "duration_conv"}, "tensors": []},
        "acoustic": {"config": {"architecture": "token_context"}, "tensors": []},
        "decoder": {"config": {"variant": "piperlite"}, "tensors": []},
    }
    for part, component in components.items():
        for key, value in config[part].items():
            component["config"]["kernel_size" if key == "kernel" else key] = value
    for full_name, tensor in voice.tensors.items():
        part, _, name = full_name.partition(".")
        entry = {"name": name, "shape": tensor.shape, "dtype": "float16", "nbytes": 2 * tensor.size}
        components[part]["tensors"].append(entry | {"offset_bytes": len(blob)})
        blob += tensor.astype("<f2").tobytes()
    manifest = {
        "format": "roota.raw-fp16.v1",
        "package_name": voice.name,
        "language": f"{config['language']}_XX",
        "sample_rate": config["sample_rate"],
        "inference": {"duration_length_scale": config["duration_length_scale"]},
        "weights_file": "weights.fp16.bin",
        "weights_sha256": hashlib.sha256(blob).hexdigest(),
        "components": components,
    }
    piper = {
        "espeak": {"voice": config["espeak_voice"]},
        "phoneme_id_map": {symbol: [index] for symbol, index in config["phoneme_id_map"].items()},
    }
    return {
        "manifest.json": _json(manifest),
        "weights.fp16.bin": bytes(blob),
        "piper-phoneme-config.json": _json(piper),
    }


def _json(value):
    return json.dumps(value, ensure_ascii=False).encode()


def _write(folder, files):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def brisk(voice):
    """Make a voice speak fast, since the time that a build takes grows with the frames."""
    if "duration.output.bias" in voice.tensors:
        voice.tensors["duration.output.bias"][:] = 0.25
    return voice
