"""Gives a nano voice statistics that training can produce and the starter happens to lack.

Each change is a function of the tensors. A `block` is a name such as "decoder.blocks.3" or
"acoustic.frame_blocks.0".
"""

import numpy as np

from mcu_gen.voices import Voice
from synthetic import put_on_grid

# For each residual stream with convolution blocks: what starts it, and what reads its end.
STREAMS = {
    "duration.blocks": ("duration.input_proj", "duration.output"),
    "acoustic.token_blocks": ("acoustic.token_input_proj", "acoustic.frame_input_proj"),
    "acoustic.frame_blocks": ("acoustic.frame_input_proj", "acoustic.output"),
}


def changed(voice, *changes, on_grid=True):
    """A copy of `voice` with the changes made, and its dense weights rounded to int8 again."""
    tensors = {name: tensor.copy() for name, tensor in voice.tensors.items()}
    for change in changes:
        change(tensors)
    voice = Voice(f"awkward-{voice.name}", voice.licence, voice.config, tensors)
    return put_on_grid(voice) if on_grid else voice


def blocks(tensors, stack=""):
    """The names of the residual blocks that begin with `stack`."""
    gains = (name for name in tensors if name.endswith((".gamma", ".scale")))
    return [name.rpartition(".")[0] for name in gains if name.startswith(stack)]


def _parts(block):
    decoder = block.startswith("decoder")
    names = ("pwconv1", "pwconv2", "gamma") if decoder else ("net.0", "net.2", "scale")
    return [f"{block}.{name}" for name in names]


def loud_block(block, times):
    """A block's output dwarfs the residual that it is added to."""

    def change(t):
        t[_parts(block)[2]] *= times

    return change


def loud_channel(block, times, rank=0):
    """The decoder block's `rank`th largest channel is larger, and the final norm takes it back."""

    def change(t):
        _, second, gamma = _parts(block)
        sizes = np.abs(t[f"{second}.weight"]).max(axis=1) * t[gamma]
        channel = np.argsort(-sizes)[rank % len(sizes)]
        t[gamma][channel] *= times
        t["decoder.final_norm.weight"][channel] /= times

    return change


def always_on(block, level, read=0.0):
    """A hidden unit is large and nearly constant. Its outgoing weights are multiplied by `read`."""

    def change(t):
        first, second, _ = _parts(block)
        weight = t[f"{second}.weight"]
        unit = np.argmin(np.abs(weight).reshape(*weight.shape[:2], -1).sum(axis=(0, 2)))
        t[f"{first}.bias"][unit] = level
        weight[:, unit] *= read
        t[f"{second}.bias"] -= level * weight[:, unit].reshape(len(weight), -1).sum(axis=1)

    return change


def loud_unit(block, unit, times):
    """A hidden unit is larger, and its outgoing weights smaller."""

    def change(t):
        first, second, _ = _parts(block)
        index = unit % len(t[f"{first}.bias"])
        t[f"{first}.weight"][index] *= times
        t[f"{first}.bias"][index] *= times
        t[f"{second}.weight"][:, index] /= times

    return change


def outlier_channel(stack, channel, times):
    """One channel of a residual stream is larger throughout, and its readers' weights smaller."""

    def change(t):
        (first, last), inner = STREAMS[stack], blocks(t, stack)
        index = channel % len(t[f"{first}.bias"])
        for writer in (first, *(f"{block}.net.2" for block in inner)):
            t[f"{writer}.weight"][index] *= times
            t[f"{writer}.bias"][index] *= times
        for reader in (last, *(f"{block}.net.0" for block in inner)):
            t[f"{reader}.weight"][:, index] /= times

    return change


def outlier_norm(channel, times):
    """The final norm has a large gain for one channel, and the head small weights."""

    def change(t):
        index = channel % len(t["decoder.final_norm.bias"])
        t["decoder.final_norm.weight"][index] *= times
        t["decoder.final_norm.bias"][index] *= times
        t["decoder.head.weight"][:, index] /= times

    return change


def untrained_row(spread):
    """The padding id's embeddings, which no text reaches, hold anything."""

    def change(t):
        for network in ("acoustic", "duration"):
            table = t[f"{network}.embedding.weight"]
            table[0] = np.random.default_rng(0).normal(0, spread, table.shape[1])

    return change


HARD = {
    "loud-last-block": [loud_block("decoder.blocks.3", 8)],
    "loud-channel": [loud_channel("decoder.blocks.3", 8)],
    "always-on-unit": [always_on(f"decoder.blocks.{block}", 150) for block in range(4)],
    "outlier-channel": [outlier_channel("acoustic.frame_blocks", 3, 20)],
    "untrained-row": [untrained_row(100)],
}
