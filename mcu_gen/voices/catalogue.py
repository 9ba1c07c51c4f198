"""The voices known by name: where they lie, their hashes, their sizes and their licences."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mcu_gen.voices.config_types import Config, NanoConfig
from mcu_gen.voices.configs import HOP, N_FFT, nano_config
from mcu_gen.voices.fields import Fields
from mcu_gen.voices.shapes import checked_tensors
from mcu_gen.voices.voice import Tensors, Voice


class Pin(NamedTuple):
    """What a published file must be."""

    size: int
    sha256: str


class Pins(NamedTuple):
    """A published voice's GGUF and its config.json."""

    weights: Pin
    config: Pin


STARTER = Path(__file__).with_name("starter")

REPOSITORY = "ampixa/sanoTTS"
# Later revisions give the name heart-nano to other graphs.
REVISION = "c532a5d21c078a16cb633718e9182bfd71a5b760"
PUBLISHED = {
    "heart-nano": Pins(
        Pin(1_197_376, "9e9fddfc10c26e89f080c548be4778f191a3fb0ba877f35e05baf67da42f7476"),
        Pin(489, "58eabea7a1156d436bf30731a47c86c3f1ec02623ee2a545a7cf042a8517b4dd"),
    ),
    "heart": Pins(
        Pin(9_109_600, "b2096b1931f7a3ee238e1fc7794502ec6e10a33f0848fd05bb2c1ee90cb9398c"),
        Pin(489, "0b3ffed9db2975352d662b4648006e1e6dfde9892bd30dcac6fea3d013607dd6"),
    ),
    "amy": Pins(
        Pin(5_837_824, "d0e0a8dc2d2a1eab15e1093d3fcfe9cb3cad03e36a7e890487b75480312dcf2a"),
        Pin(2660, "f974432ca8bab93ea07abcee768c649a4e4ee0cfe1b1e88efa886e68702073a4"),
    ),
    "hfc": Pins(
        Pin(7_358_208, "0cfdf86140c83822bf5d5c1aecffa1081bb98c6b0b6c15ab3493426d50315629"),
        Pin(2722, "efe89a538552742252b1a94e404d30bcebe907829669298b5783ca3b874a745f"),
    ),
    "kristin": Pins(
        Pin(5_607_296, "7ae11f19a04e38ae4844d5d198a0f91f245676a1c44edc55e3430ecafca5365c"),
        Pin(2700, "299f51b020fc0982da562e30befd7d88fdb9a384d2783721e314bc473bc1b494"),
    ),
    "vi": Pins(
        Pin(6_282_752, "a0bb03936b3f1be81e412e24d620cf273f9999264c89ecdb8fffc6b9f6200a58"),
        Pin(2661, "d72b29f8c5dad7e442ba7fdf40232d6fd7cab0a9afd306e6d8ab2894ca0722f0"),
    ),
    "id": Pins(
        Pin(6_269_312, "6eb7c447e31e337987a05c71c00e5d9dfd06368f8cc012fbe9b0cacbb1b77488"),
        Pin(2749, "e93d194707cd96a810c455d18ac78398457cc6452c897dcdeb5f7592cb4e248b"),
    ),
    "cs": Pins(
        Pin(6_296_352, "de03447471ff055c9e61e1bb39b2bc3bda8edd89e84c270f5caf4d326371c5c4"),
        Pin(2727, "02e1e77796be139bb4dea3d1e0784a717a8d3e86463aa8e69ef3595de94822a3"),
    ),
    "de": Pins(
        Pin(6_285_472, "267c56420162d949994912eef5e1c3b4543fcf915b94258ca4bc1066a2f8d39b"),
        Pin(2638, "6847f38cb3028d1d5854123a879660efba959a2e24b980cb37b2ae1fe0eabb17"),
    ),
    "es": Pins(
        Pin(6_275_872, "2d7815e340ad0d95c8f27acbf4ca2bbe8e872e5fe1f7db2b65b6dfe5b0a25ce6"),
        Pin(2638, "09b7a90a284e36ffaf0e066bbd87f80cfe284bbb7f53cb5b47bdaae121223206"),
    ),
    "fr": Pins(
        Pin(6_285_472, "00270dfec1b04c38119e18cd601a18f54344d192b4cdbda750f42ae70e39a161"),
        Pin(2664, "925a7bb3337f0d0d86076d53601e8de5273dad11d6736446e423453066dcb157"),
    ),
    "it": Pins(
        Pin(6_286_112, "e462520e040405b6b0b69bb5f5d31a1edb422c608f8883182685a6573570b331"),
        Pin(2702, "020842d2b0e35184413d5c9eddc081b8f6220d938adab5483246d5de2c220133"),
    ),
    "pt": Pins(
        Pin(6_285_472, "aa80b204bc6ebaad799e03e3db013b141974aad2d1088cd614bb44203aeac55e"),
        Pin(2757, "afeae6f79747d31f0110c40f629e06457301bb7f3e43ce17b60a2e5d1c85e376"),
    ),
    "ro": Pins(
        Pin(6_284_832, "d15a3b02b57a0f5d2ed4bd0cd530e5284f99b3f2a9808847a593c46764fa28ee"),
        Pin(2664, "43513008d42f78f3e9a2666ff3d89d9f7ba43b1c0ec79c31b6932aa6cefe8a08"),
    ),
    "ru": Pins(
        Pin(6_291_232, "9e84e999f1a14ae25cee0070bba70cb92a11fc83a2185422756573bf6cd0b6ed"),
        Pin(2625, "3cdc42083c7a14da864c650df6dfc7dff47919f5a54ad5722ffa65ecda20e11b"),
    ),
    "tr": Pins(
        Pin(6_273_312, "0edf477899dbdaf2009cf87c2cf4fd601ebdb2c1063414bcea11d79e4dd46534"),
        Pin(2664, "7895212d23ba27df600192e53b50a83de53231eab661c71a628be2a5a034a35f"),
    ),
    "ne": Pins(
        Pin(5_924_640, "4933083abfe7031a2db8af3d88162fa00e30ae69da3a8a3a9efb9c4196ac46fb"),
        Pin(2754, "334d33da82e46f4a39505fa4adde1696ff5c9772b3c023bf996c1e5338411309"),
    ),
    "hi": Pins(
        Pin(6_024_096, "0c1ec8e0ac281e405874c1068962bad41a8609f2e6c5c5fbfca9ecc2dcb4a504"),
        Pin(2784, "0f4a254235b91de1370519497493a3d118df43acdd3a1922a2069b9c518114d9"),
    ),
}
NAMES = ("starter", *PUBLISHED)

# What every published nano voice has and its tensors do not show.
NANO_CONSTANTS = {"sample_rate": 24000, "hop_length": HOP}
NANO_DURATION_LIMITS = {"max_tokens": 207, "max_duration": 80}

# Duration width, acoustic width, frame blocks, decoder width, decoder blocks.
LINEAGES = {
    "en_us_e13b": (26, 31, 3, 62, 4),
    "en_us_r227f32": (64, 96, 4, 192, 5),
    "en_us_e12nano": (26, 44, 3, 48, 4),
}
NAMED_LINEAGES = {"heart-nano": "en_us_e13b", "heart": "en_us_r227f32"}

# Upstream's packages, each with the name that its GGUF gives the same weights.
_PACKAGES = {
    "heartnano": "heart-nano",
    "heartnanos": "heartnanos",
    "amy-en-1p46m": "amy",
    "amy-en-1p1m": "amy-en-1p1m",
    "amy-en-1p8m": "amy-en-1p8m",
    "hfc-en-1p8m": "hfc",
    "kristin-en-1p4m": "kristin",
    "vi-vais1000-1p46m": "vi",
    "id-newstts-1p46m": "id",
}
_PACKAGE_WEIGHTS = (
    "4a6cdf0d0bf1996aa2c056298265ea8dd0c200c9025cba4a9b04e0e987bea88c",  # heart-nano's decoder
    "2d685fc751bc096b956d76a9e6ad105ed6da33c61faaa43c7423d935eeb7481b",  # heart's decoder
    "8a5e3665640cb4df561af2c297e0a9df12ea100555e380916dcc1064687e94f0",  # amy-en-1p46m
    "b45240e7c24ac4ca4a1572a7ccc971dcca1836dcfde9aeb205d54d5515a07610",  # amy-en-1p1m
    "bf2daa62fc65a1cb96ef0967fa4f28c45aae8528e62f957e8944370cabbe99b2",  # amy-en-1p8m
    "ad1c06f41d9149fc9b0f689e36261dd3b89f96dd9e9433aa1b7dbe50dca49d90",  # hfc-en-1p8m
    "4691dc92d21f5b979dafd6d3127bebd2721bc019fbc06ce97034e8fed03d6194",  # kristin-en-1p4m
)
_STARTER_DIGESTS = (
    "047bb87ca9ce36b9fa92953786952c494884a5b4fe917842c3d3831b8aac560a",
    "8061c8441c56d2918fc08355a357daa0ea632c136e5c9e79203094365c91cca2",  # before rounding
)


def lineage_config(lineage: str) -> NanoConfig:
    """The sizes of a published nano lineage."""
    duration, acoustic, frame_blocks, dim, blocks = LINEAGES[lineage]
    sizes = {
        **NANO_CONSTANTS,
        "n_fft": N_FFT,
        "mels": 100,
        "vocab_size": 62,
        "dim": dim,
        "blocks": blocks,
        "pw_hidden": 3 * dim,
        "noise_channels": 4,
        "dw_kernel": 7,
        "embed_kernel": 7,
        "duration": {"hidden": duration, "depth": 3, **NANO_DURATION_LIMITS},
        "acoustic": {"hidden": acoustic, "token_depth": 3, "depth": frame_blocks},
    }
    return nano_config(Fields(sizes, lineage))


def identified_voice(name: str, config: Config, tensors: Tensors, marks: Iterable[str]) -> Voice:
    """Check the tensors, and tell the licence from `marks`: hashes, lineage and package name."""
    # The name goes into generated comments and project files.
    name = re.sub(r"[^\w.+-]+", "-", _PACKAGES.get(name, name))[:64] or "voice"
    voice = Voice(name, "unknown", config, checked_tensors(config, tensors))
    if config["graph"] == "nano" and voice.digest in _STARTER_DIGESTS:
        return replace(voice, licence="MIT")
    ggufs = {pins.weights.sha256 for pins in PUBLISHED.values()}
    if {*ggufs, *LINEAGES, *_PACKAGES, *_PACKAGE_WEIGHTS}.intersection(marks):
        return replace(voice, licence="GPL-3.0")
    return voice
