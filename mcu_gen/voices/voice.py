"""A voice in memory, the same whichever file format it came from."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mcu_gen.voices.config_types import Config

Tensors = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Voice:
    """Checked float weights under their PyTorch names and shapes, and the sizes of their graph.

    `config["graph"]` is "nano", "piperlite" or "vocos". The config holds only what decides the
    sound, so it has no names or descriptions.
    """

    name: str
    licence: str
    config: Config
    tensors: Tensors

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the config and the weights."""
        digest = hashlib.sha256(json.dumps(self.config, sort_keys=True).encode())
        for name in sorted(self.tensors):
            # Adding zero turns -0.0, which only the float formats can hold, into 0.0.
            digest.update(name.encode() + (self.tensors[name] + 0).astype("<f4").tobytes())
        return digest.hexdigest()
