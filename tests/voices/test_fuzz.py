"""A mutated voice either loads as a sound voice or is refused with McuGenError.

Set MCU_GEN_FUZZ_ROUNDS for a long run.
"""

import json
import os
import random
import re

import numpy as np
import pytest

import synthetic
from mcu_gen import McuGenError
from mcu_gen.voices import load_voice, voice_files

ROUNDS = int(os.environ.get("MCU_GEN_FUZZ_ROUNDS", "120"))
NUMBERS = [0, 1, 2, 3, 8, 9, 30, 255, 256, 4096, 2**31, 2**32 - 1, 2**63, 2**64 - 1]
VALUES = [*NUMBERS, -1, 0.5, 1e308, float("nan"), 10**400, None, True, "", "..", "\0", "\ud800"]
VALUES += ["x" * 5000, "vocos", "piperlite", [], [[]], [None], [0, 0], [2**40] * 9, {}, {"a": {}}]
TINY = {"dim": 3, "blocks": 1, "pw_hidden": 2, "mels": 2}
FRONT = {"duration": {"hidden": 2, "depth": 1}, "acoustic": {"hidden": 2, "depth": 1}}


def audiocpp_gguf(voice, folder):
    """A GGUF with every key that the loader reads."""
    vocoder = voice.config["graph"] == "vocos"
    tensors, config = voice.tensors, {"architecture": "sanotts", **voice.config}
    if vocoder:
        tensors = {f"vocoder/{name}": t for name, t in synthetic.sopro_tensors(voice).items()}
        config = synthetic.sopro_config(voice)
    text = json.dumps(config).encode()
    metadata = {
        "general.license": "mit",
        "audiocpp.embedded_files.names": ["config.json"],
        "audiocpp.embedded_files.offsets": [0, len(text)],
        "audiocpp.embedded_files.data": text,
        "audiocpp.tensor_ranks": [tensor.ndim for tensor in tensors.values()],
        "audiocpp.tensor_shapes": [size for tensor in tensors.values() for size in tensor.shape],
        "audiocpp.tensor_names": list(tensors),
    }
    return synthetic.write_gguf(folder / "voice.gguf", tensors, metadata)


def bare_gguf(voice, folder):
    return synthetic.write_gguf(folder / "voice.gguf", voice.tensors)


def unhashed_package(voice, folder):
    """Without hashes, mutated weights get past the first check."""
    for path in synthetic.save_package(voice, folder).glob("m*.json"):
        path.write_bytes(re.sub(rb'_sha256": "\w+"', b'_sha256": null', path.read_bytes()))
    return folder


def mutate_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        # Mostly near the start, where the structure is.
        at = rng.randrange(min(len(data), rng.choice([64, 512, 4096, 8192, len(data)])) or 1)
        width = rng.choice([1, 4, 8])
        match rng.randrange(6):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + width]
            case 2:
                data[at : at + width] = rng.randbytes(width)
            case 3:
                data[at : at + 1] = rng.choice(b"0123456789").to_bytes()
            case _:
                data[at : at + width] = (rng.choice(NUMBERS) % 256**width).to_bytes(width, "little")
    return data


def mutate_json(rng, node):
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if node[key] and isinstance(node[key], dict | list) and rng.random() < 0.85:
        mutate_json(rng, node[key])
    elif rng.random() < 0.15:
        del node[key]
    else:
        node[key] = rng.choice(VALUES)
    return node


NANO = synthetic.nano_voice(**TINY, **FRONT)
PIPERLITE = synthetic.piperlite_voice(
    duration=FRONT["duration"],
    acoustic=FRONT["acoustic"] | {"adapter": synthetic.ADAPTER},
    decoder=synthetic.POST_FILTER | {"channels": [2, 2, 2, 2]},
)
VOCOS = synthetic.vocos_voice(**TINY)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("save", "voice"),
    [
        (bare_gguf, NANO),
        (audiocpp_gguf, NANO),
        (audiocpp_gguf, VOCOS),
        (synthetic.save_gguf, PIPERLITE),
        (unhashed_package, NANO),
        (unhashed_package, PIPERLITE),
        (synthetic.save_vocoder, VOCOS),
        (synthetic.save, NANO),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_mutations(save, voice, tmp_path):
    rng, spec = random.Random(save.__name__ + voice.name), save(voice, tmp_path)
    assert load_voice(spec).digest == voice.digest
    files = [(path, path.read_bytes()) for path in sorted(tmp_path.iterdir())]
    refused = 0
    for _ in range(ROUNDS):
        path, data = rng.choice(files)
        if path.suffix == ".json" and rng.random() < 0.8:
            path.write_text(json.dumps(mutate_json(rng, json.loads(data))))
        else:
            path.write_bytes(mutate_bytes(rng, data))
        try:
            loaded = load_voice(spec)
            assert all(np.isfinite(tensor).all() for tensor in loaded.tensors.values())
            assert voice_files(loaded)
        except McuGenError as error:
            assert len(str(error).encode()) < 1000
            refused += 1
        path.write_bytes(data)
    assert refused > ROUNDS / 4
