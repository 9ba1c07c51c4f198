"""What `manifest.json` records about a build."""

from dataclasses import dataclass, field
from typing import Any

from mcu_gen.targets.settings import DEFAULT_BAUD
from mcu_gen.voices.config_types import Config

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    """The facts that tools and project files need. It holds no dates and no paths."""

    generator: str  # mcu-gen's version
    build_id: str  # 16 hex digits, from src/ and firmware/
    target: str
    prefix: str
    voice_name: str
    voice_digest: str
    voice_licence: str
    voice_config: Config
    sample_rate: int
    max_tokens: int  # 0 for a vocoder
    arena_bytes: int
    weight_bytes: int
    settings: dict[str, str] = field(default_factory=dict)  # the board's pins and audio output
    phrases: list[str] = field(default_factory=list)  # names of the phrases compiled in
    program: dict[str, Any] = field(default_factory=dict)  # stages, layers, scales and arena map
    ram: int | None = None  # the --ram option
    estimates: dict[str, int | None] = field(default_factory=dict)  # memory and speed
    accuracy: dict[str, float] = field(default_factory=dict)
    layer_snrs: dict[str, float] = field(default_factory=dict)  # each layer's own error, in dB
    checksums: dict[str, str] = field(default_factory=dict)  # CRC-32 of samples, by that of input
    files: dict[str, str] = field(default_factory=dict)  # SHA-256 of each file that build wrote
    format_version: int = FORMAT_VERSION

    @property
    def baud(self) -> int:
        """The rate of the firmware's UART."""
        return int(self.settings.get("baud", DEFAULT_BAUD))

    @property
    def is_vocoder(self) -> bool:
        """Whether the build takes mel frames, not phoneme ids."""
        return self.voice_config["graph"] == "vocos"

    @property
    def mels(self) -> int:
        """The values in one frame of a vocoder's input; 0 for a voice that takes ids."""
        return self.voice_config["mels"] if self.voice_config["graph"] == "vocos" else 0
