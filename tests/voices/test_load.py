"""Every form of a voice gives the same Voice."""

import hashlib
import json
import shutil
from pathlib import Path

import gguf
import numpy as np
import pytest
import safetensors.numpy

import synthetic
from mcu_gen import McuGenError
from mcu_gen.voices import catalogue, load_voice, voice_config, voice_files
from mcu_gen.voices.nano_layout import Layout, header_layout
from mcu_gen.voices.shapes import expected_shapes
from synthetic import edit_json

FLOAT_STARTER = Path(__file__).parents[2] / "voices/starter/float"
VARIANT = {"norm": "dyt", "activation": "relu", "local_features": True}


@pytest.fixture(scope="module")
def starter():
    return load_voice("starter")


def parameters(config):
    return sum(np.prod(shape) for shape in expected_shapes(config).values())


def test_starter(starter):
    assert (starter.name, starter.licence) == ("starter", "MIT")
    assert sum(tensor.size for tensor in starter.tensors.values()) == 294_279
    assert starter.config == voice_config("heart-nano")
    assert (catalogue.STARTER / "LICENSE").read_text("utf-8").startswith("MIT")


def test_starter_is_its_unrounded_weights_to_half_a_step(starter):
    unrounded = load_voice(FLOAT_STARTER)
    assert unrounded.licence == "MIT"
    assert unrounded.digest != starter.digest
    for name, tensor in unrounded.tensors.items():
        rows = tensor.reshape(len(tensor), -1)
        error = np.abs(starter.tensors[name].reshape(rows.shape) - rows)
        assert (error <= 0.501 * np.abs(rows).max(axis=1, keepdims=True) / 127).all(), name


@pytest.mark.parametrize(
    ("lineage", "count"),
    [("en_us_e13b", 294_279), ("en_us_r227f32", 2_272_145), ("en_us_e12nano", 294_642)],
)
def test_lineages_have_their_published_parameter_counts(lineage, count):
    assert parameters(catalogue.lineage_config(lineage)) == count


def test_heart_has_its_published_blob_sizes():
    layout = Layout(voice_config("heart"), float_rows=True)
    assert layout.blob_bytes == {"front": 3_273_696, "dec": 5_864_224}


@pytest.mark.parametrize("save", [synthetic.save, synthetic.save_gguf, synthetic.save_package])
def test_starter_is_recognised_in_any_form(starter, save, tmp_path):
    loaded = load_voice(save(starter, tmp_path))
    assert (loaded.name, loaded.licence, loaded.digest) == ("starter", "MIT", starter.digest)
    assert voice_files(loaded) == voice_files(starter)


@pytest.mark.parametrize(
    "voice",
    [
        synthetic.nano_voice(1),
        synthetic.nano_voice(2, on_grid=False),
        synthetic.nano_voice(3, **VARIANT),
        synthetic.nano_voice(4, dim=16, blocks=11, mels=7, dw_kernel=3, duration={"hidden": 1}),
        synthetic.piperlite_voice(5),
        synthetic.piperlite_voice(6, decoder=synthetic.POST_FILTER | {"stage1_branches": [2]}),
        synthetic.piperlite_voice(7, acoustic={"adapter": synthetic.ADAPTER}),
        synthetic.piperlite_voice(8, acoustic={"adapter": {"mode": "affine"}}),
    ],
    ids=lambda voice: voice.name,
)
def test_every_form_gives_the_same_digest(voice, tmp_path):
    for save in (synthetic.save, synthetic.save_gguf, synthetic.save_package):
        loaded = load_voice(save(voice, tmp_path / save.__name__))
        assert (loaded.name, loaded.config, loaded.digest) == (
            voice.name,
            voice.config,
            voice.digest,
        )
        assert {tensor.dtype for tensor in loaded.tensors.values()} == {np.dtype(np.float32)}
        assert loaded.licence == ("MIT" if save is synthetic.save else "unknown")


def test_digest_sees_one_weight_and_one_setting():
    changed = synthetic.nano_voice()
    changed.tensors["decoder.head.bias"][7] += 1e-3
    voices = (synthetic.nano_voice(), changed, synthetic.nano_voice(activation="relu"))
    assert len({voice.digest for voice in voices}) == 3


def test_nano_config_follows_from_the_shapes(tmp_path):
    voice = synthetic.nano_voice(
        dim=9, blocks=3, embed_kernel=5, acoustic={"kernel": 3, "depth": 1}
    )
    path = synthetic.save_gguf(voice, tmp_path)
    (tmp_path / "config.json").unlink()
    assert (load_voice(path).name, load_voice(path).digest) == (voice.name, voice.digest)


def test_audiocpp_names_and_shapes_win_over_the_stored_ones(tmp_path):
    voice = synthetic.nano_voice()
    tensors = dict(reversed(voice.tensors.items()))
    # PyTorch keeps a block's scale as a scalar.
    shapes = [() if name.endswith(".scale") else tensor.shape for name, tensor in tensors.items()]
    metadata = {
        "audiocpp.tensor_names": list(tensors),
        "audiocpp.tensor_ranks": [len(shape) for shape in shapes],
        "audiocpp.tensor_shapes": [size for shape in shapes for size in shape],
    }
    flat = {f"_audiocpp.{i}": tensor.ravel() for i, tensor in enumerate(tensors.values())}
    assert (
        load_voice(synthetic.write_gguf(tmp_path / "v.gguf", flat, metadata)).digest == voice.digest
    )


def test_leading_ones_may_be_dropped(tmp_path):
    voice = synthetic.nano_voice()
    tensors = voice.tensors | {"duration.output.weight": voice.tensors["duration.output.weight"][0]}
    assert load_voice(synthetic.write_gguf(tmp_path / "v.gguf", tensors)).digest == voice.digest


@pytest.mark.parametrize("form", ["data", "contents"])
def test_an_embedded_config_wins(form, tmp_path):
    voice = synthetic.piperlite_voice()
    config = json.dumps({"architecture": "sanotts", **voice.config})
    if form == "data":
        embedded = {"offsets": [0, 3, 3 + len(config)], "data": b"abc" + config.encode()}
    else:
        embedded = {"contents": ["abc", config]}
    embedded["names"] = ["other.txt", "config.json"]
    metadata = {f"audiocpp.embedded_files.{key}": value for key, value in embedded.items()}
    path = synthetic.save_gguf(voice, tmp_path, metadata)
    (tmp_path / "config.json").write_text("{}")
    assert load_voice(path).digest == voice.digest


def test_config_is_found_beside_a_link(tmp_path):
    voice = synthetic.piperlite_voice()
    path = synthetic.save_gguf(voice, tmp_path / "snapshot")
    blob = path.rename(tmp_path / "blob")
    try:
        path.symlink_to(blob)
    except OSError:
        pytest.skip("this account cannot make symbolic links")
    assert load_voice(path).digest == load_voice(path.parent).digest == voice.digest


def test_ways_to_point_at_a_voice(starter, tmp_path, monkeypatch):
    other = synthetic.nano_voice()
    monkeypatch.chdir(tmp_path)
    synthetic.save_gguf(other, "starter")
    Path("starter/._nano-0-f32.gguf").write_bytes(b"\0\5\26\7")
    synthetic.save(other, "a build/voice")
    synthetic.save_package(other, "paquet é")
    assert load_voice("starter").digest == starter.digest
    for spec in ("./starter", Path("starter"), "a build", "paquet é/meta.json"):
        assert load_voice(spec).digest == other.digest


def test_files_as_windows_saves_them(starter, tmp_path):
    folder = shutil.copytree(catalogue.STARTER, tmp_path / "voice")
    header, meta = folder / "nano_q8_meta.h", folder / "meta.json"
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    for encoding in ("utf-8-sig", "utf-16"):
        meta.write_bytes((catalogue.STARTER / "meta.json").read_text("utf-8").encode(encoding))
        assert load_voice(folder).digest == starter.digest


def test_a_known_lineage_needs_no_header(tmp_path):
    voice = synthetic.nano_voice(**catalogue.lineage_config("en_us_e12nano"))
    folder = synthetic.save_package(voice, tmp_path)
    (folder / "nano_q8_meta.h").unlink()
    edit_json(folder / "meta.json", {"lineage": "en_us_e12nano"})
    loaded = load_voice(folder)
    assert (loaded.digest, loaded.licence) == (voice.digest, "GPL-3.0")


@pytest.mark.parametrize("mark", [{"lineage": "en_us_r227f32"}, {"package": "hfc-en-1p8m"}])
def test_a_published_voice_is_gpl_as_a_file(mark, tmp_path):
    path = synthetic.save_gguf(synthetic.nano_voice(), tmp_path)
    edit_json(tmp_path / "config.json", mark)
    assert load_voice(path).licence == "GPL-3.0"


def test_a_pinned_file_is_known_by_its_hash(tmp_path, monkeypatch):
    path = synthetic.save_gguf(synthetic.nano_voice(), tmp_path)
    pin = catalogue.Pin(path.stat().st_size, hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setitem(catalogue.PUBLISHED, "de", catalogue.Pins(pin, pin))
    edit_json(tmp_path / "config.json", {"voice": "fr"})
    with pytest.raises(McuGenError, match="voice is 'fr', but mcu-gen needs 'de'"):
        load_voice(path)
    (tmp_path / "config.json").unlink()
    assert (load_voice(path).name, load_voice(path).licence) == ("de", "GPL-3.0")


def test_a_name_cannot_close_a_comment(tmp_path):
    path = synthetic.save_gguf(synthetic.nano_voice(), tmp_path)
    edit_json(tmp_path / "config.json", {"voice": 'a */ "b\\' + "c" * 99})
    assert load_voice(path).name == "a-b-" + "c" * 60


def test_vocoder_in_a_folder_of_other_stages(tmp_path):
    voice = synthetic.vocos_voice(max_magnitude=50, mels=80)
    folder = synthetic.save_vocoder(voice, tmp_path)
    safetensors.numpy.save_file({"other": np.ones(3, np.float32)}, folder / "model.safetensors")
    loaded = load_voice(folder)
    assert (loaded.digest, loaded.licence) == (voice.digest, "unknown")
    assert load_voice(synthetic.save(loaded, tmp_path / "copy")).digest == voice.digest


def test_vocoder_without_analysis_buffers(tmp_path):
    voice = synthetic.vocos_voice()
    tensors = {k: v for k, v in synthetic.sopro_tensors(voice).items() if "feature" not in k}
    (tmp_path / "config.json").write_text(json.dumps(synthetic.sopro_config(voice)))
    assert load_voice(synthetic.write_gguf(tmp_path / "v.gguf", tensors)).digest == voice.digest


def test_vocoder_stage_of_a_half_precision_gguf(tmp_path):
    voice = synthetic.vocos_voice()
    for name, tensor in voice.tensors.items():
        voice.tensors[name] = tensor.astype(np.float16 if name.endswith("weight") else np.float32)
    tensors = {f"vocoder/{name}": t for name, t in synthetic.sopro_tensors(voice).items()}
    tensors["model/step"] = np.arange(4)
    config, tokenizer = json.dumps(synthetic.sopro_config(voice)).encode(), bytes(150_000)
    metadata = {
        "general.license": "apache-2.0",
        "audiocpp.embedded_files.names": ["config.json", "tokenizer.model"],
        "audiocpp.embedded_files.offsets": [0, len(config), len(config + tokenizer)],
        "audiocpp.embedded_files.data": config + tokenizer,
    }
    loaded = load_voice(synthetic.write_gguf(tmp_path / "sopro-f16.gguf", tensors, metadata))
    assert (loaded.digest, loaded.licence) == (voice.digest, "Apache-2.0")


def test_vocoder_in_bfloat16(tmp_path):
    voice = synthetic.vocos_voice()
    for tensor in voice.tensors.values():
        tensor.view(np.uint32)[...] &= 0xFFFF0000
    halves = {
        name: (tensor.view(np.uint32) >> 16).astype(np.uint16)
        for name, tensor in synthetic.sopro_tensors(voice).items()
    }
    data = safetensors.numpy.save(halves)
    end = 8 + int.from_bytes(data[:8], "little")
    header = data[8:end].replace(b'"U16"', b'"BF16"')
    path = synthetic.save_vocoder(voice, tmp_path) / "vocoder.safetensors"
    path.write_bytes(len(header).to_bytes(8, "little") + header + data[end:])
    assert load_voice(path).digest == voice.digest
    path = synthetic.write_gguf(tmp_path / "v.gguf", halves, kind=gguf.GGMLQuantizationType.BF16)
    assert load_voice(path).digest == voice.digest


@pytest.mark.parametrize(
    ("given", "lookaheads"),
    [
        ({}, [3, 3, 3, 3]),
        ({"causal": False, "lookahead_frames": 0, "block_lookaheads": []}, [3, 3, 3, 3]),
        ({"lookahead_frames": 1, "block_lookaheads": None}, [1, 0, 0, 0]),
        ({"block_lookaheads": []}, [3, 0, 0, 0]),
        ({"block_lookaheads": [6, 5, 4, 3, 2]}, [3, 6, 5, 4]),
    ],
)
def test_lookaheads_are_read_as_sopro_reads_them(given, lookaheads, tmp_path):
    folder = synthetic.save_vocoder(synthetic.vocos_voice(), tmp_path)
    config = {"dim": 22, "intermediate_dim": 45, "num_layers": 3, **given}
    (folder / "config.json").write_text(json.dumps({"vocoder": config}))
    assert voice_config(folder)["lookaheads"] == lookaheads


@pytest.mark.parametrize(
    ("package", "name", "count"),
    [
        ("amy-en-1p46m", "amy", 1_454_284),
        ("hfc-en-1p8m", "hfc", 1_834_380),
        ("kristin-en-1p4m", "kristin", 1_396_151),
        ("vi-vais1000-1p46m", "vi", 1_565_484),
        ("id-newstts-1p46m", "id", 1_562_124),
    ],
)
def test_published_piperlite_packages(package, name, count, test_voices, tmp_path):
    voice = load_voice(test_voices / package)
    assert (voice.name, voice.licence, parameters(voice.config)) == (name, "GPL-3.0", count)
    assert load_voice(synthetic.save_gguf(voice, tmp_path)).digest == voice.digest


@pytest.mark.parametrize("name", ["heart-nano", "heart"])
def test_published_nano_descriptors(name, test_voices, tmp_path):
    folder, config = test_voices / "nano-descriptors" / name, voice_config(name)
    layout = header_layout((folder / "nano_q8_meta.h").read_text("utf-8"), name, 24000)
    assert (layout.config, layout.float_rows) == (config, name == "heart")
    published = (folder / "config.json").read_bytes()
    assert hashlib.sha256(published).hexdigest() == catalogue.PUBLISHED[name].config.sha256
    path = synthetic.save_gguf(synthetic.nano_voice(**config), tmp_path)
    (tmp_path / "config.json").write_bytes(published)
    loaded = load_voice(path)
    assert (loaded.name, loaded.licence, loaded.config) == (name, "GPL-3.0", config)
